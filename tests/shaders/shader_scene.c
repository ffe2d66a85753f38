/* An ordinary program for capture: draws that loop 10 and 20 times, one under transform feedback, and a
 * dispatch. */
#include "tests/shaders/rig.h"

int main(int argument_count, char **arguments)
{
    static struct app app;
    static struct rig rig;
    VkPhysicalDeviceTransformFeedbackFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT, NULL, VK_TRUE};
    app_start_instance(&app, (struct options){.activation = IMPLICIT_LAYER,
                                              .no_extension = true,
                                              .extensions = {VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME},
                                              .device_chain = &features});
    rig_init(&rig, &app, NULL);

    VkCommandBuffer commands = rig_begin(&rig);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                      rig_pipeline(&rig, (struct recipe){{WORK_COMP}}));
    vkCmdPushConstants(commands, rig.compute_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(int32_t){5});
    rig_dispatch(&rig, commands, -1, 2);
    rig_begin_pass(&rig, commands, rig_pipeline(&rig, (struct recipe){{WORK_VERT, WORK_FRAG}}));
    for (int32_t loops = 10; loops <= 20; loops += 10) {
        rig_push(&rig, commands, loops);
        rig_draw(&rig, commands, -1);
    }
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      rig_pipeline(&rig, (struct recipe){{FEEDBACK_VERT, WORK_FRAG}}));
    rig_push(&rig, commands, 30);
    DEVICE_CALL(&app, vkCmdBindTransformFeedbackBuffersEXT)
    (commands, 0, 1, &rig.results, &(VkDeviceSize){0}, NULL);
    DEVICE_CALL(&app, vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
    rig_draw(&rig, commands, -1);
    DEVICE_CALL(&app, vkCmdEndTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
    rig_finish_pass(&rig, commands, 30, 0);

    if (argument_count < 2 || strcmp(arguments[1], "--leave-open") != 0)
        app_stop(&app);
    return 0;
}
