! Sums the squared vorticity of a velocity field, over grids of several spacings.
program enstrophy_program
    implicit none
    integer, parameter :: n = 130, trials = 40
    real(8), allocatable :: u(:, :, :, :)
    real(8) :: totals(trials)
    integer :: i, j, k, l, trial

    allocate (u(3, n, n, n))
    do l = 1, n
        do k = 1, n
            do j = 1, n
                do i = 1, 3
                    u(i, j, k, l) = uniform()
                end do
            end do
        end do
    end do
    do trial = 1, trials
        totals(trial) = sum_curl(n, 1 + 0.1d0*trial, u)
    end do
    call print_checksum(totals, size(totals))

contains

    real(8) function sum_curl(m, s, u) result(total)
        integer, intent(in) :: m
        real(8), intent(in) :: s, u(3, m, m, m)
        real(8) :: x, y, z
        integer :: i, j, k
        total = 0
        do k = 2, m - 1 ! kernel: sum_curl
            do j = 2, m - 1
                do i = 2, m - 1
                    x = u(3, i, j + 1, k) - u(3, i, j - 1, k) &
                        - s*(u(2, i, j, k + 1) - u(2, i, j, k - 1))
                    y = s*(u(1, i, j, k + 1) - u(1, i, j, k - 1)) &
                        - u(3, i + 1, j, k) + u(3, i - 1, j, k)
                    z = u(2, i + 1, j, k) - u(2, i - 1, j, k) &
                        - u(1, i, j + 1, k) + u(1, i, j - 1, k)
                    total = total + (x*x + y*y + z*z)
                end do
            end do
        end do
    end function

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
