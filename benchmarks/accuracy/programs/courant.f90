! The time step of a magnetised gas, from its fastest wave, as its field grows.
program courant_program
    implicit none
    integer, parameter :: nx = 128, ny = 96, nz = 64, steps = 100
    real(8), allocatable :: q(:, :, :, :), width(:), dt(:)
    real(8) :: rate
    integer :: m, k, j, i, step

    allocate (q(nx, ny, nz, 8), width(nz), dt(steps))
    do m = 1, 8
        do k = 1, nz
            do j = 1, ny
                do i = 1, nx
                    q(i, j, k, m) = uniform() + merge(0.5d0, -0.5d0, m == 1 .or. m == 5)
                end do
            end do
        end do
    end do
    do k = 1, nz
        width(k) = 0.01d0 + 1d-4*k
    end do
    do step = 1, steps
        call fastest_wave(1 + 0.02d0*step, q, width, rate)
        dt(step) = 0.8d0/rate
    end do
    call print_checksum(dt, size(dt))

contains

    subroutine fastest_wave(gain, q, width, rate)
        real(8), intent(in) :: gain, q(nx, ny, nz, 8), width(nz)
        real(8), intent(out) :: rate
        real(8) :: field, fast
        integer :: k, j, i
        rate = 0
        do k = 1, nz ! kernel: fastest_wave
            do j = 1, ny
                do i = 1, nx
                    field = gain*(q(i, j, k, 6)**2 + q(i, j, k, 7)**2 + q(i, j, k, 8)**2)
                    fast = sqrt((1.4d0*q(i, j, k, 5) + field)/q(i, j, k, 1))
                    rate = max(rate, (abs(q(i, j, k, 2)) + abs(q(i, j, k, 3)) + 2*fast)*nx &
                        + (abs(q(i, j, k, 4)) + fast)/width(k))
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
        real(8), intent(in) :: values(length)
        real(8) :: checksum
        integer :: i
        checksum = 0
        do i = 1, length
            checksum = checksum + (mod(i - 1, 7) + 1)*real(values(i), 8)**2
        end do
        print '(a, es20.12)', 'checksum', checksum
    end subroutine
end program
