! A 3-D seven-point stencil is parallel in all three directions inside a carried time loop.
program stencil_3d_time_loop
  implicit none
  integer, parameter :: n = 90
  real(8), save :: u(n, n, n), lap(n, n, n)
  integer :: i, j, k, t
  do k = 1, n
    do j = 1, n
      do i = 1, n
        u(i, j, k) = mod(i * j + 3 * k, 19)
      end do
    end do
  end do
  lap = 0
  do t = 1, 32 ! verdict=carried cause=memory distance=1
    do k = 2, n - 1 ! verdict=parallel
      do j = 2, n - 1 ! verdict=parallel
        do i = 2, n - 1 ! verdict=parallel
          lap(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) &
                       + u(i, j, k - 1) + u(i, j, k + 1) - 6 * u(i, j, k)
        end do
      end do
    end do
    u = u + 0.1d0 * lap
  end do
  print '(es14.6)', sum(u)
end program stencil_3d_time_loop
