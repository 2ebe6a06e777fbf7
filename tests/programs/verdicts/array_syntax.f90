! Whole-array assignments and where are parallel loops, and the sum intrinsic is a reduction.
program array_syntax
  implicit none
  integer, parameter :: n = 40000
  real(8), save :: a(n), b(n), c(n)
  real(8) :: check
  integer :: i, r
  do i = 1, n
    a(i) = 0.25d0 * mod(i, 31)
    b(i) = 0.5d0 * mod(i, 7)
  end do
  check = 0
  do r = 1, 400
    c = a * b + 0.001d0 * r ! verdict=parallel
    where (c > 6) c = 6 + 1 / c ! verdict=parallel
    check = check + sum(c * a) ! verdict=reduction
  end do
  print '(es14.6)', check
end program array_syntax
