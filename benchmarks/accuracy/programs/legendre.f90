! The Legendre synthesis of a spectral weather model, with triangular truncation.
program legendre_program
    implicit none
    integer, parameter :: waves = 128, latitudes = 192, levels = 24, steps = 6
    integer, parameter :: modes = waves*(waves + 1)/2
    real(8), allocatable :: p(:, :), spectrum(:, :, :), fourier(:, :, :, :)
    integer, allocatable :: start(:)
    integer :: m, l, j, k, step

    allocate (p(latitudes, modes), spectrum(2, modes, levels), fourier(2, latitudes, waves, levels))
    allocate (start(waves))
    start(1) = 1
    do m = 2, waves
        start(m) = start(m - 1) + waves - m + 2
    end do
    do l = 1, modes
        do j = 1, latitudes
            p(j, l) = uniform() - 0.5d0
        end do
        do k = 1, levels
            spectrum(1, l, k) = uniform()
            spectrum(2, l, k) = uniform() - 0.5d0
        end do
    end do
    fourier = 0
    do step = 1, steps
        call synthesise(1d0/step, start, p, spectrum, fourier)
    end do
    call print_checksum(fourier, size(fourier))

contains

    subroutine synthesise(weight, start, p, spectrum, fourier)
        real(8), intent(in) :: weight, p(latitudes, modes), spectrum(2, modes, levels)
        integer, intent(in) :: start(waves)
        real(8), intent(inout) :: fourier(2, latitudes, waves, levels)
        real(8) :: re, im
        integer :: k, m, j, l
        do k = 1, levels ! kernel: synthesise
            do m = 1, waves
                do j = 1, latitudes
                    re = 0
                    im = 0
                    do l = start(m), start(m) + waves - m
                        re = re + p(j, l)*spectrum(1, l, k)
                        im = im + p(j, l)*spectrum(2, l, k)
                    end do
                    fourier(1, j, m, k) = fourier(1, j, m, k) + weight*re
                    fourier(2, j, m, k) = fourier(2, j, m, k) + weight*im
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
