/* Version 2 of adb's shell protocol, which the agent server speaks too. */
#pragma once

/* A packet is an id byte, a little-endian 32-bit length, and the data. */
#define PLB_SHELL_HEADER_SIZE 5

/* The first three are the streams' own descriptors. */
enum
{
  PLB_SHELL_STDIN,
  PLB_SHELL_STDOUT,
  PLB_SHELL_STDERR,
  PLB_SHELL_EXIT,
  PLB_SHELL_CLOSE_STDIN,
};
