! Fourth-order horizontal smoothing with limited fluxes, on each level of an atmosphere.
program hyperdiffusion_program
    implicit none
    integer, parameter :: nx = 196, ny = 164, nz = 60, steps = 15
    real, allocatable :: u(:, :, :), v(:, :, :), lap(:, :, :), metric(:)
    integer :: j, k, i, step

    allocate (u(nx, ny, nz), v(nx, ny, nz), lap(nx, ny, nz), metric(ny))
    do j = 1, ny
        metric(j) = 1 + 0.001*j
    end do
    do k = 1, nz
        do j = 1, ny
            do i = 1, nx
                u(i, j, k) = real(sin(0.2d0*i)*cos(0.15d0*j) + 0.2d0*uniform())
                v(i, j, k) = u(i, j, k)
            end do
        end do
    end do
    lap = 0
    do step = 1, steps
        call laplacian(metric, u, lap)
        call smooth(lap, u, v)
        call laplacian(metric, v, lap)
        call smooth(lap, v, u)
    end do
    call print_checksum(u, size(u))

contains

    pure real function limited(flux, slope) result(answer)
        real, intent(in) :: flux, slope
        answer = merge(0.0, flux, flux*slope > 0)
    end function

    subroutine laplacian(metric, u, lap)
        real, intent(in) :: metric(ny), u(nx, ny, nz)
        real, intent(inout) :: lap(nx, ny, nz)
        integer :: k, j, i
        do k = 1, nz ! kernel: laplacian
            do j = 2, ny - 1
                do i = 2, nx - 1
                    lap(i, j, k) = metric(j)*(u(i - 1, j, k) - 2*u(i, j, k) + u(i + 1, j, k)) &
                        + u(i, j - 1, k) - 2*u(i, j, k) + u(i, j + 1, k)
                end do
            end do
        end do
    end subroutine

    subroutine smooth(lap, u, v)
        real, intent(in) :: lap(nx, ny, nz), u(nx, ny, nz)
        real, intent(inout) :: v(nx, ny, nz)
        real :: east, west, north, south
        integer :: k, j, i
        do k = 1, nz ! kernel: smooth
            do j = 3, ny - 2
                do i = 3, nx - 2
                    east = limited(lap(i + 1, j, k) - lap(i, j, k), u(i + 1, j, k) - u(i, j, k))
                    west = limited(lap(i, j, k) - lap(i - 1, j, k), u(i, j, k) - u(i - 1, j, k))
                    north = limited(lap(i, j + 1, k) - lap(i, j, k), u(i, j + 1, k) - u(i, j, k))
                    south = limited(lap(i, j, k) - lap(i, j - 1, k), u(i, j, k) - u(i, j - 1, k))
                    v(i, j, k) = u(i, j, k) - 0.01*(east - west + north - south)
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
        real, intent(in) :: values(length)
        real(8) :: checksum
        integer :: i
        checksum = 0
        do i = 1, length
            checksum = checksum + (mod(i - 1, 7) + 1)*real(values(i), 8)**2
        end do
        print '(a, es20.12)', 'checksum', checksum
    end subroutine
end program
