module physics
contains
  subroutine advance(x)
    real :: x
    x = sin(x) * 3.0 ! advance
  end subroutine
end module

subroutine legacy(x)
  real :: x
  x = cos(x) + 1.0 ! legacy
end subroutine

program solver
  use physics
  real :: x
  read *, x
  call advance(x)
  call legacy(x)
  call inner()
  print *, x
contains
  subroutine inner()
    x = x * x ! inner
  end subroutine
end program
