#version 460

// Two triangles over a rectangle, which is given as left, top, right and bottom in clip space.
// Instances lie in rows of 256.
layout(push_constant) uniform Push { vec4 rectangle; float depth, spacing; } push;

void main()
{
    const vec2 corners[6] = vec2[](vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(0, 1), vec2(1, 0), vec2(1, 1));
    vec2 corner = mix(push.rectangle.xy, push.rectangle.zw, corners[gl_VertexIndex]);
    gl_Position = vec4(corner + push.spacing * vec2(gl_InstanceIndex % 256, gl_InstanceIndex / 256), push.depth, 1);
}
