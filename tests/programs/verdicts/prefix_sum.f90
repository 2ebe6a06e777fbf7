! A running sum looks like a reduction, but storing every partial value makes it carried.
program prefix_sum
  implicit none
  integer, parameter :: n = 60000
  real(8), save :: weight(n), cumulative(n)
  real(8) :: running, check
  integer :: i, r
  do i = 1, n
    weight(i) = 0.125d0 * mod(i, 23)
  end do
  check = 0
  do r = 1, 500
    running = r
    do i = 1, n ! verdict=carried cause=register
      running = running + weight(i)
      cumulative(i) = running
    end do
    check = check + cumulative(113 * r)
  end do
  print '(es14.6)', check
end program prefix_sum
