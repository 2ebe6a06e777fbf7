! In the ijk matrix product the two outer loops are parallel and the inner one is a sum.
program matrix_product_ijk
  implicit none
  integer, parameter :: n = 370
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  real(8) :: s
  integer :: i, j, k
  allocate(a(n, n), b(n, n), c(n, n))
  do j = 1, n
    do i = 1, n
      a(i, j) = 0.1d0 * mod(i + 2 * j, 11)
      b(i, j) = 0.2d0 * mod(3 * i + j, 13)
    end do
  end do
  do i = 1, n ! verdict=parallel
    do j = 1, n ! verdict=parallel
      s = 0
      do k = 1, n ! verdict=reduction
        s = s + a(i, k) * b(k, j)
      end do
      c(i, j) = s
    end do
  end do
  print '(es14.6)', sum(c)
end program matrix_product_ijk
