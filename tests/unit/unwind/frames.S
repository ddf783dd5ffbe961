/* AArch64 functions for stacks.c to build stacks of. They never run. */
#ifdef DEBUG_FRAME
	.cfi_sections .debug_frame
#endif
	.macro label name
	.global \name
\name:
	.endm

label root
	.cfi_startproc
	.cfi_undefined x30
	bl signed
label in_root
	brk 0
	.cfi_endproc

/* 48 bytes, with the frame record in the middle. */
label signed
	.cfi_startproc
	hint 25 /* paciasp */
	.cfi_negate_ra_state
	sub sp, sp, 48
	.cfi_def_cfa_offset 48
	stp x29, x30, [sp, 16]
	.cfi_offset x29, -32
	.cfi_offset x30, -24
label before_frame_setup
	mov x1, x0
	add x29, sp, 16
	bl leaf
label in_signed
	ldp x29, x30, [sp, 16]
	add sp, sp, 48
label after_epilogue /* which Clang 14 does not describe either */
	hint 29 /* autiasp */
	ret
	.cfi_endproc

label leaf
	.cfi_startproc
	nop
	ret
	.cfi_endproc

label undescribed
	nop
label after_no_call
	br x3

/* No tables, no frame record and no return. */
	sub sp, sp, 32
	str x30, [sp, 8]
1:	bl leaf
label in_endless
	b 1b

/* As the kernel's, whose tables would skip the interrupted function. */
	.cfi_startproc
	.cfi_signal_frame
	.cfi_def_cfa x29, 0
	.cfi_offset x29, 0
	.cfi_offset x30, 8
	nop
label trampoline
	mov x8, 139
	svc 0
	.cfi_endproc
