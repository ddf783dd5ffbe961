#version 450
// This is added to the target, so that each draw changes it.
layout (location = 0) out vec4 color;

void main ()
{
  color = vec4 (1, mod (gl_FragCoord.xy, 3), 2) / 255;
}
