! Mixes the opacities of each cell's materials from tables in density and temperature.
program opacity_program
    implicit none
    integer, parameter :: cells = 1000000, rows = 200, columns = 300, materials = 12, steps = 10
    real(8), allocatable :: table(:, :, :), density(:), heat(:), share(:, :), kappa(:)
    integer, allocatable :: material(:, :)
    integer :: m, j, i, c, k, step

    allocate (table(rows, columns, materials), density(cells), heat(cells), share(3, cells), &
        kappa(cells))
    allocate (material(3, cells))
    do m = 1, materials
        do j = 1, columns
            do i = 1, rows
                table(i, j, m) = 1 + 0.1d0*uniform() + 0.01d0*i
            end do
        end do
    end do
    do c = 1, cells
        density(c) = exp(3*sin(1d-4*c) + uniform())
        heat(c) = exp(5 + 2*cos(3d-5*c) + 2*uniform())
        do k = 1, 3
            material(k, c) = 1 + mod(c/5000 + 4*k, materials)
            share(k, c) = uniform()/2
        end do
    end do
    do step = 1, steps
        call look_up(table, material, share, density, heat, kappa)
        call cool(kappa, heat)
    end do
    call print_checksum(heat, size(heat))

contains

    subroutine look_up(table, material, share, density, heat, kappa)
        real(8), intent(in) :: table(rows, columns, materials), share(3, cells), &
            density(cells), heat(cells)
        integer, intent(in) :: material(3, cells)
        real(8), intent(out) :: kappa(cells)
        real(8) :: x, y, total
        integer :: i, j, m
        integer :: c, k
        do c = 1, cells ! kernel: look_up
            x = min(max(100 + 20*log(density(c)), 1d0), rows - 1d0)
            y = min(max(30*log(heat(c)), 1d0), columns - 1d0)
            i = int(x)
            j = int(y)
            x = x - i
            y = y - j
            total = 0
            do k = 1, 3
                m = material(k, c)
                total = total + share(k, c)*((1 - y)*((1 - x)*table(i, j, m) + x*table(i &
                    + 1, j, m)) + y*((1 - x)*table(i, j + 1, m) + x*table(i + 1, j + 1, m)))
            end do
            kappa(c) = total
        end do
    end subroutine

    subroutine cool(kappa, heat)
        real(8), intent(in) :: kappa(cells)
        real(8), intent(inout) :: heat(cells)
        integer :: c
        do c = 1, cells ! kernel: cool
            heat(c) = heat(c)/(1 + 0.01d0*kappa(c))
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
