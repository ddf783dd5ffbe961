/* What the OpenCL test programs share. Any failure ends the program. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check (call, #call)
#define N_VALUES 4096
#define LONG_NAME "a_kernel_whose_name_is_as_long_as_those_that_template_libraries_make_up"

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_program program;
/* N_VALUES integers, at first all zero. */
extern cl_mem values;

void check (cl_int status, const char *what);
void set_up (void);
cl_command_queue make_queue (cl_command_queue_properties flags);
/* Each adds 1 to a value for each work item, after @n_turns of a loop. */
cl_kernel make_kernel (const char *name, cl_int n_turns);
/* Runs one work item, after @gate if that is not NULL. */
void run_one (cl_command_queue queue, cl_kernel kernel, cl_event gate, cl_event *out_event);

void show_secrets (void);
void do_transfers (void);
