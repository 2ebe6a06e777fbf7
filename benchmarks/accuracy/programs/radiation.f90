! Long-wave heating of columns of air: a pass down and a pass up, in each spectral band.
program radiation_program
    implicit none
    integer, parameter :: columns = 9000, levels = 72, bands = 48
    real(8), allocatable :: mass(:, :), temperature(:, :), heating(:, :), absorption(:)
    integer :: i, j

    allocate (mass(columns, levels), temperature(columns, levels), heating(columns, levels))
    allocate (absorption(bands))
    do j = 1, levels
        do i = 1, columns
            mass(i, j) = uniform()
        end do
    end do
    do j = 1, levels
        do i = 1, columns
            temperature(i, j) = 200 + j + 20*uniform()
            heating(i, j) = 0
        end do
    end do
    do i = 1, bands
        absorption(i) = uniform()
    end do
    call radiate(columns, mass, temperature, absorption, heating)
    call print_checksum(heating, size(heating))

contains

    subroutine radiate(n, mass, temperature, absorption, heating)
        integer, intent(in) :: n
        real(8), intent(in) :: mass(n, levels), temperature(n, levels), absorption(bands)
        real(8), intent(inout) :: heating(n, levels)
        real(8) :: passed(levels), emitted(levels), gained(levels), flux
        integer :: c, b, k
        do c = 1, n ! kernel: radiate
            do b = 1, bands
                flux = 0
                do k = 1, levels
                    passed(k) = exp(-absorption(b)*mass(c, k))
                    emitted(k) = (1 - passed(k))*5.67d-8*temperature(c, k)**4
                    gained(k) = (1 - passed(k))*flux - 2*emitted(k)
                    flux = passed(k)*flux + emitted(k)
                end do
                do k = levels, 1, -1
                    heating(c, k) = heating(c, k) + gained(k) + (1 - passed(k))*flux
                    flux = passed(k)*flux + emitted(k)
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
