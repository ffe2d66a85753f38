#version 460

// Reads the last word of a layout that leaves no room.
layout(local_size_x = 1) in;
layout(constant_id = 0) const int words = 32;
layout(push_constant) uniform Push { uint values[words]; } push;
layout(binding = 2) buffer Results { uint runs; } results;

void main()
{
    results.runs = push.values[words - 1];
}
