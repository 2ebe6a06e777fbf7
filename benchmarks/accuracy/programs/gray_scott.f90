! Two chemicals that react and diffuse, held as the first index of one array.
program gray_scott_program
    implicit none
    integer, parameter :: n = 1100, steps = 45
    real(8), allocatable :: a(:, :, :), b(:, :, :)
    integer :: i, j, k, step

    allocate (a(2, n, n), b(2, n, n))
    do k = 1, n
        do j = 1, n
            do i = 1, 2
                a(i, j, k) = (0.75d0 + 0.25d0*uniform())/i**2
                b(i, j, k) = a(i, j, k)
            end do
        end do
    end do
    do step = 1, steps
        call react(n, a, b)
        call react(n, b, a)
    end do
    call print_checksum(a, size(a))

contains

    subroutine react(m, old, new)
        integer, intent(in) :: m
        real(8), intent(in) :: old(2, m, m)
        real(8), intent(inout) :: new(2, m, m)
        real(8) :: around(2), u, v
        integer :: i, j
        do j = 2, m - 1 ! kernel: react
            do i = 2, m - 1
                around = old(:, i - 1, j) + old(:, i + 1, j) + old(:, i, j - 1) + old(:, i, j + 1)
                u = old(1, i, j)
                v = old(2, i, j)
                new(1, i, j) = u + 0.16d0*(around(1) - 4*u) - u*v*v + 0.04d0*(1 - u)
                new(2, i, j) = v + 0.08d0*(around(2) - 4*v) + u*v*v - 0.09d0*v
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
