! Multigrid's transfers: averages a fine grid onto a coarse one, and interpolates a correction back.
program grid_transfer_program
    implicit none
    integer, parameter :: n = 80, cycles = 22
    real(8), allocatable :: fine(:, :, :), coarse(:, :, :)
    integer :: i, j, k, round

    allocate (fine(2*n, 2*n, 2*n), coarse(0:n + 1, 0:n + 1, 0:n + 1))
    do k = 1, 2*n
        do j = 1, 2*n
            do i = 1, 2*n
                fine(i, j, k) = uniform()
            end do
        end do
    end do
    coarse = 0
    do round = 1, cycles
        call coarsen(n, fine, coarse)
        call correct(n, coarse, fine)
    end do
    call print_checksum(fine, size(fine))

contains

    subroutine coarsen(m, fine, coarse)
        integer, intent(in) :: m
        real(8), intent(in) :: fine(2*m, 2*m, 2*m)
        real(8), intent(inout) :: coarse(0:m + 1, 0:m + 1, 0:m + 1)
        integer :: i, j, k
        do k = 1, m ! kernel: coarsen
            do j = 1, m
                do i = 1, m
                    coarse(i, j, k) = 0.125d0*sum(fine(2*i - 1:2*i, 2*j - 1:2*j, 2*k - 1:2*k))
                end do
            end do
        end do
    end subroutine

    subroutine correct(m, coarse, fine)
        integer, intent(in) :: m
        real(8), intent(in) :: coarse(0:m + 1, 0:m + 1, 0:m + 1)
        real(8), intent(inout) :: fine(2*m, 2*m, 2*m)
        integer :: i, j, k, x, y, z
        do k = 1, 2*m ! kernel: correct
            do j = 1, 2*m
                do i = 1, 2*m
                    x = (i + 1)/2
                    y = (j + 1)/2
                    z = (k + 1)/2
                    fine(i, j, k) = fine(i, j, k) - 0.025d0*(coarse(x, y, z) &
                        + coarse(x + 1 - 2*mod(i, 2), y, z) + coarse(x, y + 1 - 2*mod(j, 2), z) &
                        + coarse(x, y, z + 1 - 2*mod(k, 2)))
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
