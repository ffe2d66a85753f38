#version 460

// The products count, and take no time because the driver drops them.
layout(local_size_x = 4) in;
layout(push_constant) uniform Push { int loops; } push;

#define TIMES_4(x) x x x x

void main()
{
    mat4 a = mat4(1);
    for (int i = 0; i < push.loops; i++) {                      // 2 n + 1 ALU
        TIMES_4(TIMES_4(TIMES_4(TIMES_4(a * a * a * a * a * a;)))) // 256 * 5 * 64 n ALU
    }
}
