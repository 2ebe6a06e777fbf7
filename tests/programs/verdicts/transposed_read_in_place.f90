! Setting a(i,j) from a(j,i) is carried across columns over the full square but parallel over a triangle.
program transposed_read_in_place
  implicit none
  integer, parameter :: n = 300
  real(8), save :: a(n, n)
  integer :: i, j, r
  do j = 1, n
    do i = 1, n
      a(i, j) = mod(3 * i + j * j, 29)
    end do
  end do
  do r = 1, 350
    do j = 1, n ! verdict=carried cause=memory
      do i = 1, n ! verdict=parallel
        a(i, j) = 0.999d0 * a(j, i) + 0.01d0
      end do
    end do
    do j = 2, n ! verdict=parallel
      do i = 1, j - 1 ! verdict=parallel
        a(i, j) = 0.998d0 * a(j, i) + 0.02d0
      end do
    end do
  end do
  print '(es14.6)', sum(a)
end program transposed_read_in_place
