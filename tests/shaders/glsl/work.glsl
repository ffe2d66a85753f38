// What every stage of the tests runs. expect_work() in rig.c adds up the comments.
#ifndef UNUSED_PUSH
#define UNUSED_PUSH
#endif
layout(push_constant) uniform Push { int loops; UNUSED_PUSH } push;
layout(binding = 0) readonly buffer Data { float step; } data;
layout(binding = 1) uniform samplerBuffer texels;

const vec4 corners[3] = vec4[](vec4(-1, -1, 0, 1), vec4(3, -1, 0, 1), vec4(-1, 3, 0, 1));

float work(int lane)
{
    float value = 0;
    if (lane == 0)                        // 1 ALU, 1 branch
        return value;
    int n = push.loops * lane;            // 1 ALU
    for (int i = 0; i < n; i++)           // 2 n + 1 ALU, n + 1 branches
        value += data.step * 0.5;         // 2 n ALU, 4 n bytes read
    if (lane == 1)                        // 1 ALU, 1 branch
        value += texelFetch(texels, 1).x; // 1 ALU, 1 texture
    return value;
}
