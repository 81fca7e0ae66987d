/* Functions of one number, each with one way to be patched or one reason not to be. */
.intel_syntax noprefix

/* There is no padding within reach of it but its own. */
.macro function name, skip = 0
    .text
    .fill 160, 1, 0xf4
    .balign 16, 0xf4
    .fill \skip, 1, 0xf4
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
.endm
.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

function relative_operand
    add qword ptr [rip + total], 3
    mov rax, [rip + total]
    ret
end relative_operand

function after_pushes
    endbr64
    push rbx
    .cfi_adjust_cfa_offset 8
    push rbp
    .cfi_adjust_cfa_offset 8
    sub rsp, 8
    .cfi_adjust_cfa_offset 8
    lea rax, [rdi + 1000]
    add rsp, 24
    .cfi_adjust_cfa_offset -24
    ret
end after_pushes

function long_branch
    test dil, 1
    {disp32} jnz 1f
    inc edi
1:  mov eax, edi
    ret
end long_branch

function long_jump
    {disp32} jmp add_one
end long_jump

function direct_call
    call add_one
    ret
end direct_call

function pointer_call
    call [rip + add_one_pointer]
    ret
end pointer_call

function pointer_jump
    jmp [rip + add_one_pointer]
end pointer_jump

function padded_return
    xchg eax, edi
    ret
    .balign 16
end padded_return

/* Only its branch has two bytes within a block. */
function through_padding, 15
    test edi, edi
    jz 1f
    inc edi
1:  mov eax, edi
    ret
    .balign 16
end through_padding

function overlapping
    lea rax, [rdi + 7]
    mov ecx, eax
    add eax, ecx
    ret
end overlapping

/* In the next three the first long instruction also runs without an entry, so the padding has to be used. */
function before_loop
    xor eax, eax
1:  add eax, 1000
    cmp eax, 3000
    jb 1b
    ret
    .balign 16
    .nops 16
end before_loop

function before_case
    xor eax, eax
.Lcase:
    add eax, 1000
    cmp eax, 3000
    jae 1f
    lea rdx, [rip + cases]
    movsxd rcx, dword ptr [rdx]
    add rcx, rdx
    jmp rcx
1:  ret
    .balign 16
    .nops 16
end before_case

function before_cold_return
    xor eax, eax
.Lback:
    add eax, 1000
    cmp eax, 3000
    jb cold_part
    ret
    .balign 16
    .nops 16
end before_cold_return

/* The padding is the way from one function to the next. */
function falls_through
    mov eax, edi
    test eax, eax
    jz 1f
1:
end falls_through
    .balign 32
    .cfi_startproc
    inc eax
    ret
    .cfi_endproc

function own_return_address
    push rbx
    .cfi_adjust_cfa_offset 8
    mov eax, 1000
    mov rax, [rsp + 8]
    movzx eax, byte ptr [rax]
    pop rbx
    .cfi_adjust_cfa_offset -8
    ret
end own_return_address

    .fill 160, 1, 0xf4
    .balign 16, 0xf4
    .globl undescribed
    .type undescribed, @function
undescribed:
    mov eax, 1000
    ret
    .size undescribed, . - undescribed

function add_one
    lea eax, [rdi + 1]
    ret
end add_one

    .fill 2048, 1, 0xf4
function cold_part
    jmp .Lback
end cold_part

/* These two take all registers and flags from `given`, and leave them in `kept`. */
.macro each_register operation
    .set at, 0
    .irp register, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    \operation mov, \register
    .set at, at + 8
    .endr
    .set at, 128
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \operation vmovdqu, ymm\number
    .set at, at + 32
    .endr
.endm
.macro take move, register
    \move \register, [rip + given + at]
.endm
.macro keep move, register
    \move [rip + kept + at], \register
.endm
.macro take_all
    .irp register, rbx, rbp, r12, r13, r14, r15, rax
    push \register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \register, 0
    .endr
    push [rip + given + 120]
    popfq
    .set at, 0
    .rept 16
    mov rax, [rip + given + 640 + at]
    mov [rsp - 128 + at], rax
    .set at, at + 8
    .endr
    each_register take
.endm
.macro keep_all
    each_register keep
    .set at, 0
    .rept 16
    mov rax, [rsp - 128 + at]
    mov [rip + kept + 640 + at], rax
    .set at, at + 8
    .endr
    pushfq
    pop [rip + kept + 120]
    cld
    vzeroupper
    .irp register, rax, r15, r14, r13, r12, rbp, rbx
    pop \register
    .cfi_adjust_cfa_offset -8
    .endr
    ret
.endm

function pass_two_spots
    take_all
    .balign 16
    .globl first_spot, second_spot
first_spot:
    lea rax, [rip + given]
second_spot:
    mov rax, [rip + given]
    keep_all
end pass_two_spots

function call_leaf
    take_all
    call leaf
    keep_all
end call_leaf

function leaf
    mov rax, [rip + given]
    ret
end leaf

.section .rodata
.balign 4
cases: .long .Lcase - cases
.data
.balign 8
total: .quad 0
add_one_pointer: .quad add_one
.section .note.GNU-stack, "", @progbits
