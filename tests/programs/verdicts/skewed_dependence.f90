! Reading a(i-1,j-1) seems to tie both loops, but only the outer one is carried.
program skewed_dependence
  implicit none
  integer, parameter :: n = 320
  real(8), save :: a(0:n, 0:n)
  real(8) :: check
  integer :: i, j, r
  do i = 0, n
    a(i, 0) = mod(i, 13)
    a(0, i) = mod(i, 7)
  end do
  check = 0
  do r = 1, 900
    do j = 1, n ! verdict=carried cause=memory distance=1
      do i = 1, n ! verdict=parallel
        a(i, j) = 0.99d0 * a(i - 1, j - 1) + 0.001d0 * r
      end do
    end do
    check = check + a(1 + mod(7 * r, n), 1 + mod(r, n))
  end do
  print '(es14.6)', check
end program skewed_dependence
