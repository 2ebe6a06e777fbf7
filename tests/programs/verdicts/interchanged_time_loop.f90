! GCC may move the loop over steps inside the one over planes, and leave each test on its own line.
program interchanged_time_loop
    implicit none
    integer, parameter :: nx = 360, ny = 30, nz = 50, steps = 24
    real(8), allocatable :: t(:, :, :), u(:, :, :), v(:, :, :), w(:, :, :)
    real(8) :: depth(nz)
    integer :: i, j, k, step

    allocate (t(nx, ny, nz), u(nx, ny, nz), v(nx, ny, nz), w(nx, ny, nz))
    do k = 1, nz
        depth(k) = 2d0*k*k
        t(:, :, k) = k
        u(:, :, k) = k + 1
    end do
    do step = 1, steps ! verdict=carried cause=memory
        do k = 1, nz ! verdict=parallel
            do j = 1, ny ! verdict=parallel
                do i = 1, nx ! verdict=parallel
                    v(i, j, k) = sqrt(t(i, j, k) + depth(k))/(1 + t(i, j, k)*u(i, j, k))
                    t(i, j, k) = t(i, j, k) + v(i, j, k)
                end do
            end do
        end do
    end do
    do step = 1, nz ! verdict=carried cause=memory
        do k = 1, nz ! verdict=parallel
            do j = 1, ny ! verdict=parallel
                do i = 1, nx ! verdict=parallel
                    w(i, j, k) = sqrt(u(i, j, k) + depth(k))/(1 + t(i, j, k)*u(i, j, k))
                    u(i, j, k) = u(i, j, k) + w(i, j, k)
                end do
            end do
        end do
    end do
    print *, sum(v), sum(w)
end program
