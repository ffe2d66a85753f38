#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Total { uint total; };

void main()
{
    atomicAdd(total, 1);
}
