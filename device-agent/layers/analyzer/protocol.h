/* What plumbline-analyzer [DRIVER] and the host say to each other.
 *
 * Each line of the answer is "plb:KEY VALUE", where "%XX" stands for any byte of the value that is not
 * printable ASCII. Other lines, such as a login shell's greeting, mean nothing. The keys, in order:
 *
 *   hello          it has started; "no-process WHY" if it can go no further
 *   loading PATH   a library is being tried, which may end in
 *   unusable WHY   it is there, but cannot be loaded; or "no-platform"; or "no-device CODE"
 *   device NAME    then its type, platform, version, driver-version and compiler
 *   ready          it waits for a request
 *   refused WHAT   a call failed: "clCreateContext -6"
 *   built CODE     what clBuildProgram returned; then the log
 *   kernel NAME    then its work-group, multiple, required, local and private, where the driver tells them
 *   arguments N    how many it has
 *   argument NAME  for each, if the driver tells; then its argument-type, -qualifiers, -space and -access
 *   binary BYTES
 *   done           nothing was left out. Otherwise "signal N" or "exit N" tells how the driver ended it.
 *
 * The request is a line of three numbers: a device's position in that list, and the sizes of the options and
 * the source, which follow. When its stdin ends, so does the analyzer, whatever it is doing. */
#pragma once

#define PLB_ANALYZER_PREFIX "plb:"
#define PLB_ANALYZER_MAX_SOURCE (16u << 20)
