! Each batch is one request, and each item a visit.
!
!     cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
!     rocprof-sys-causal -- build/batches [BATCHES]
program batches
    use rocprofsys_causal, only: causal_begin, causal_end, causal_progress
    implicit none
    integer, parameter :: items = 4
    character(len=16), parameter :: label = "batch"
    character(len=16) :: argument
    integer :: count, batch, item, step
    double precision :: total

    count = 5000
    if (command_argument_count() > 0) then
        call get_command_argument(1, argument)
        read (argument, *) count
    end if

    total = 0
    do batch = 1, count
        call causal_begin(label)
        do item = 1, items
            do step = 1, 50000
                total = sqrt(total + step)
            end do
            call causal_progress("item")
        end do
        call causal_end(label)
    end do
    print '(i0, a, f0.3)', count, " batches, checksum ", total
end program batches
