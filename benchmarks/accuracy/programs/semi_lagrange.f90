! Advects a tracer on a periodic grid, by interpolating at the point that each parcel left.
program semi_lagrange_program
    implicit none
    integer, parameter :: nx = 360, ny = 180, nz = 40, steps = 8
    real(4), allocatable :: u(:, :, :), v(:, :, :), a(:, :, :), b(:, :, :)
    integer :: i, j, k, step

    allocate (u(nx, ny, nz), v(nx, ny, nz), a(nx, ny, nz), b(nx, ny, nz))
    do k = 1, nz
        do j = 1, ny
            do i = 1, nx
                u(i, j, k) = 0.05d0*j + uniform()
            end do
        end do
    end do
    do k = 1, nz
        do j = 1, ny
            do i = 1, nx
                v(i, j, k) = 0.01d0*i - 2*uniform()
            end do
        end do
    end do
    do k = 1, nz
        do j = 1, ny
            do i = 1, nx
                a(i, j, k) = uniform()
            end do
        end do
    end do
    do step = 1, steps
        call advect(u, v, a, b)
        call advect(u, v, b, a)
    end do
    call print_checksum(a, size(a))

contains

    subroutine advect(u, v, old, new)
        real(4), intent(in) :: u(nx, ny, nz), v(nx, ny, nz), old(0:nx - 1, 0:ny - 1, nz)
        real(4), intent(out) :: new(nx, ny, nz)
        real(4) :: x, y
        integer :: i, j, k, west, east, south, north
        do k = 1, nz ! kernel: advect
            do j = 1, ny
                do i = 1, nx
                    x = (i - 1 + nx) - u(i, j, k)
                    y = (j - 1 + ny) - v(i, j, k)
                    west = mod(int(x), nx)
                    east = mod(int(x) + 1, nx)
                    south = mod(int(y), ny)
                    north = mod(int(y) + 1, ny)
                    x = x - int(x)
                    y = y - int(y)
                    new(i, j, k) = (1 - y)*((1 - x)*old(west, south, k) + x*old(east, south, k)) &
                        + y*((1 - x)*old(west, north, k) + x*old(east, north, k))
                end do
            end do
        end do
    end subroutine

    real(8) function uniform()
        integer(8), save :: state = 1
        state = iand(state*1664525_8 + 1013904223_8, 4294967295_8)
        uniform = state/4294967296d0
    end function

    subroutine print_checksum(values, length)
        integer, intent(in) :: length
        real(4), intent(in) :: values(length)
        real(8) :: checksum
        integer :: i
        checksum = 0
        do i = 1, length
            checksum = checksum + (mod(i - 1, 7) + 1)*real(values(i), 8)**2
        end do
        print '(a, es20.12)', 'checksum', checksum
    end subroutine
end program
