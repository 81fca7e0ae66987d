!> Progress points for rocprof-sys-causal. Link rocprof-sys-user; without the profiler they do nothing.
!> Trailing blanks are no part of a label.
module rocprofsys_causal
    use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int64_t, c_null_char
    implicit none
    private
    public :: causal_progress, causal_begin, causal_end, causal_start, causal_finish

    abstract interface
        integer(c_int) function mark(label) bind(c)
            import :: c_char, c_int
            character(kind=c_char), intent(in) :: label(*)
        end function mark
    end interface

    interface
        integer(c_int64_t) function c_start(label) bind(c, name="rocprofsys_causal_start")
            import :: c_char, c_int64_t
            character(kind=c_char), intent(in) :: label(*)
        end function c_start

        subroutine c_finish(label, token) bind(c, name="rocprofsys_causal_finish")
            import :: c_char, c_int64_t
            character(kind=c_char), intent(in) :: label(*)
            integer(c_int64_t), value :: token
        end subroutine c_finish
    end interface

    procedure(mark), bind(c, name="rocprofsys_user_progress") :: c_progress
    procedure(mark), bind(c, name="rocprofsys_user_push_region") :: c_begin
    procedure(mark), bind(c, name="rocprofsys_user_pop_region") :: c_end

contains

    !> Counts one visit to a throughput point.
    recursive subroutine causal_progress(label)
        character(len=*), intent(in) :: label
        call forward(c_progress, label)
    end subroutine causal_progress

    !> Opens a request at a latency point.
    recursive subroutine causal_begin(label)
        character(len=*), intent(in) :: label
        call forward(c_begin, label)
    end subroutine causal_begin

    !> Closes the latest open request with this label.
    recursive subroutine causal_end(label)
        character(len=*), intent(in) :: label
        call forward(c_end, label)
    end subroutine causal_end

    !> Starts a request at a latency point, and gives the token that finishes it.
    recursive integer(c_int64_t) function causal_start(label)
        character(len=*), intent(in) :: label
        causal_start = c_start(trim(label) // c_null_char)
    end function causal_start

    !> Finishes that request, on any thread or in any profiled process of this host.
    recursive subroutine causal_finish(label, token)
        character(len=*), intent(in) :: label
        integer(c_int64_t), intent(in) :: token
        call c_finish(trim(label) // c_null_char, token)
    end subroutine causal_finish

    ! Recursive, which keeps the locals on the stack of each OpenMP thread.
    recursive subroutine forward(c_function, label)
        procedure(mark) :: c_function
        character(len=*), intent(in) :: label
        character(kind=c_char, len=len_trim(label) + 1) :: terminated
        integer(c_int) :: ignored

        terminated = label
        terminated(len(terminated):) = c_null_char
        ignored = c_function(terminated)
    end subroutine forward
end module rocprofsys_causal
