! A floating-point maximum through the intrinsic and a minimum through if are both reductions.
program min_max_float
  implicit none
  integer, parameter :: n = 50000
  real, save :: x(n)
  real :: high, low, centre, gap
  real(8) :: check
  integer :: i, q
  do i = 1, n
    x(i) = mod(i * 7919, 100003) / 64.0
  end do
  check = 0
  do q = 1, 320
    centre = 4.25 * q + 0.3
    high = -huge(high)
    do i = 1, n ! verdict=reduction
      high = max(high, abs(x(i) - centre))
    end do
    low = huge(low)
    do i = 1, n ! verdict=reduction
      gap = abs(x(i) - centre)
      if (gap < low) low = gap
    end do
    check = check + high + 100 * low
  end do
  print '(es14.6)', check
end program min_max_float
