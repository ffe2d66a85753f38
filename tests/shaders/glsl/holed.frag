#version 460

layout(location = 0) out vec4 color;

void main()
{
    if (gl_FragCoord.x < 16)
        discard;
    color = vec4(gl_FragCoord.xy - 0.5, 0, 255) / 255;
}
