! Fills the two layers of ghost cells at each end of every row from the neighbouring blocks.
program ghost_cells_program
    implicit none
    integer, parameter :: n = 16, fields = 5, blocks = 240, steps = 90
    real(8), allocatable :: q(:, :, :, :)
    integer :: i, j, k, l, step

    allocate (q(-1:n + 2, n*n, fields, blocks))
    do l = 1, blocks
        do k = 1, fields
            do j = 1, n*n
                do i = -1, n + 2
                    q(i, j, k, l) = uniform()
                end do
            end do
        end do
    end do
    do step = 1, steps
        call fill_ghosts(blocks, q)
    end do
    call print_checksum(q, size(q))

contains

    subroutine fill_ghosts(count, q)
        integer, intent(in) :: count
        real(8), intent(inout) :: q(-1:n + 2, n*n, fields, count)
        integer :: b, f, row, g
        do b = 1, count ! kernel: fill_ghosts
            do f = 1, fields
                do row = 1, n*n
                    do g = 1, 2
                        q(g - 2, row, f, b) = q(n - 2 + g, row, f, mod(b + count - 2, count) + 1)
                        q(n + g, row, f, b) = q(g, row, f, mod(b, count) + 1)
                    end do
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
