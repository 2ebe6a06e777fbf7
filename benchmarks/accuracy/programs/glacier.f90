! An ice sheet that spreads under its own weight, with diffusivity on a staggered grid.
program glacier_program
    implicit none
    integer, parameter :: nx = 160, ny = 120, steps = 4800
    real(8), allocatable :: bed(:, :), ice(:, :), top(:, :), d(:, :), snowfall(:, :)
    integer :: j, i, step

    allocate (bed(nx, ny), ice(nx, ny), top(nx, ny), d(nx - 1, ny - 1), snowfall(nx, ny))
    do j = 1, ny
        do i = 1, nx
            bed(i, j) = 0.1d0*sin(0.1d0*i)*cos(0.13d0*j) + 0.002d0*uniform()
            ice(i, j) = max(0d0, 1 - ((i - 80)*(i - 80) + (j - 60)*(j - 60))/2500d0)
            snowfall(i, j) = 2d-5*(ice(i, j) - 0.3d0)
        end do
    end do
    do step = 1, steps
        call surface(bed, ice, top)
        call diffusivity(ice, top, d)
        call thicken(d, top, snowfall, ice)
    end do
    call print_checksum(ice, size(ice))

contains

    subroutine surface(bed, ice, top)
        real(8), intent(in) :: bed(nx, ny), ice(nx, ny)
        real(8), intent(out) :: top(nx, ny)
        integer :: j, i
        do j = 1, ny ! kernel: surface
            do i = 1, nx
                top(i, j) = bed(i, j) + ice(i, j)
            end do
        end do
    end subroutine

    subroutine diffusivity(ice, top, d)
        real(8), intent(in) :: ice(nx, ny), top(nx, ny)
        real(8), intent(out) :: d(nx - 1, ny - 1)
        real(8) :: h, sx, sy
        integer :: j, i
        do j = 1, ny - 1 ! kernel: diffusivity
            do i = 1, nx - 1
                h = (ice(i, j) + ice(i + 1, j) + ice(i, j + 1) + ice(i + 1, j + 1))/4
                sx = top(i + 1, j) - top(i, j) + top(i + 1, j + 1) - top(i, j + 1)
                sy = top(i, j + 1) - top(i, j) + top(i + 1, j + 1) - top(i + 1, j)
                d(i, j) = 0.5d0*h*(h*h)**2*(sx**2 + sy**2)
            end do
        end do
    end subroutine

    subroutine thicken(d, top, snowfall, ice)
        real(8), intent(in) :: d(nx - 1, ny - 1), top(nx, ny), snowfall(nx, ny)
        real(8), intent(inout) :: ice(nx, ny)
        real(8) :: change
        integer :: j, i
        do j = 2, ny - 1 ! kernel: thicken
            do i = 2, nx - 1
                change = (d(i, j) + d(i, j - 1))*(top(i + 1, j) - top(i, j)) - (d(i - 1, j) &
                    + d(i - 1, j - 1))*(top(i, j) - top(i - 1, j)) + (d(i, j) + d(i &
                    - 1, j))*(top(i, j + 1) - top(i, j)) - (d(i, j - 1) + d(i - 1, j &
                    - 1))*(top(i, j) - top(i, j - 1))
                ice(i, j) = max(0d0, ice(i, j) + change + snowfall(i, j))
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
