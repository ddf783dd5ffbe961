#version 450
// Each dispatch changes the result, so a missing or repeated one shows.
layout (local_size_x = 64) in;
layout (binding = 0) buffer Values { uint values[]; };

void main ()
{
  uint i = gl_GlobalInvocationID.x;

  if (gl_GlobalInvocationID.y == 0)
    values[i] = values[i] * 1664525u + i + 1u;
}
