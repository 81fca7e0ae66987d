! Finishes two requests in another order than they started in.
program tokens
    use, intrinsic :: iso_c_binding, only: c_int64_t
    use rocprofsys_causal
    implicit none
    integer(c_int64_t) :: first, second

    first = causal_start("request")
    second = causal_start("request  ")
    call causal_finish("request", second)
    call causal_finish("request  ", first)
    print '(a)', trim(merge("token", "none ", first /= 0))
end program tokens
