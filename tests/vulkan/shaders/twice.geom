#version 450

layout(triangles) in;
layout(triangle_strip, max_vertices = 6) out;
layout(location = 0) flat out int iterations;

void main()
{
    for (int i = 0; i < 6; i++) {
        gl_Position = gl_in[i % 3].gl_Position;
        iterations = 0;
        EmitVertex();
        if (i % 3 == 2)
            EndPrimitive();
    }
}
