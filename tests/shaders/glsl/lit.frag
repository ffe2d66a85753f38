#version 460

// Blinn-Phong with point lights.
layout(push_constant) uniform Push { int lights; } push;
layout(binding = 1) uniform samplerBuffer texels;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;

void main()
{
    vec3 albedo = texelFetch(texels, int(gl_FragCoord.x) & 1).xxx, n = normalize(normal), sum = 0.1 * albedo;
    for (int i = 0; i < push.lights; i++) {
        vec3 light = vec3(0.3 * i - 0.5, 0.2 * i - 0.4, 2) - position;
        float diffuse = dot(n, normalize(light));
        if (diffuse > 0) {
            float shine = pow(max(dot(n, normalize(normalize(light) + vec3(0, 0, 1))), 0), 24);
            sum += (albedo * diffuse + shine) / dot(light, light);
        }
    }
    color = vec4(sum, 1);
}
