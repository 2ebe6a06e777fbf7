! Folds a square matrix into packed symmetric storage, damps it, and unpacks it.
program packed_symmetric_program
    implicit none
    integer, parameter :: n = 2000, steps = 20
    real(8), allocatable :: full(:, :), packed(:)
    integer :: j, i, step

    allocate (full(n, n), packed(n*(n + 1)/2))
    do j = 1, n
        do i = 1, n
            full(i, j) = uniform()
        end do
    end do
    packed = 0
    do step = 1, steps
        call fold(full, packed)
        call expand(packed, full)
    end do
    call print_checksum(full, size(full))

contains

    subroutine fold(full, packed)
        real(8), intent(in) :: full(n, n)
        real(8), intent(inout) :: packed(n*(n + 1)/2)
        integer :: j, i
        do j = 1, n ! kernel: fold
            do i = 1, j
                packed(i + j*(j - 1)/2) = 0.3d0*packed(i + j*(j - 1)/2) + 0.35d0*(full(i, j) &
                    + full(j, i))
            end do
        end do
    end subroutine

    subroutine expand(packed, full)
        real(8), intent(in) :: packed(n*(n + 1)/2)
        real(8), intent(out) :: full(n, n)
        integer :: j, i
        do j = 1, n ! kernel: expand
            do i = 1, n
                if (i <= j) then
                    full(i, j) = packed(i + j*(j - 1)/2)
                else
                    full(i, j) = packed(j + i*(i - 1)/2)
                end if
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
