! The Wallis formula multiplies independent factors together, a product reduction.
program wallis_product
  implicit none
  integer, parameter :: terms = 25000000
  real(8) :: p, square
  integer :: k

  p = 2
  do k = 1, terms ! verdict=reduction
    square = 4 * real(k, 8)**2
    p = p * (square / (square - 1))
  end do

  print '(f10.6)', p
end program wallis_product
