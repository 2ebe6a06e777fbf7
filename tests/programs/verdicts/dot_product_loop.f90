! A dot product written as a loop in a function is a sum reduction.
program dot_product_loop
  implicit none
  integer, parameter :: n = 50000, lags = 1000
  real(8), save :: x(n + lags), y(n)
  real(8) :: check
  integer :: i, lag
  do i = 1, n + lags
    x(i) = 0.1d0 * mod(i, 17)
  end do
  y = 2 - x(1:n)
  check = 0
  do lag = 1, lags
    check = check + dot(n, x(lag:lag + n - 1), y)
  end do
  print '(es14.6)', check
contains
  real(8) function dot(m, a, b)
    integer, intent(in) :: m
    real(8), intent(in) :: a(m), b(m)
    integer :: k
    dot = 0
    do k = 1, m ! verdict=reduction
      dot = dot + a(k) * b(k)
    end do
  end function dot
end program dot_product_loop
