! A red-black sweep updates in place, yet points of one colour read only the other and are parallel.
program red_black_sweep
  implicit none
  integer, parameter :: n = 300
  real(8), save :: u(n, n)
  integer :: i, j, colour, sweep
  do j = 1, n
    do i = 1, n
      u(i, j) = mod(7 * i + j * j, 23)
    end do
  end do
  do sweep = 1, 450 ! verdict=carried cause=memory distance=1
    do colour = 0, 1
      do j = 2, n - 1 ! verdict=parallel
        do i = 2 + mod(j + colour, 2), n - 1, 2 ! verdict=parallel
          u(i, j) = 0.25d0 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
        end do
      end do
    end do
  end do
  print '(es14.6)', sum(u)
end program red_black_sweep
