! The power of each beam of an antenna array: a complex weighted sum for each sample and channel.
program beamform_program
    implicit none
    integer, parameter :: antennas = 64, beams = 28, samples = 800, channels = 128
    complex(4), allocatable :: weight(:, :, :), signal(:, :, :)
    real(4), allocatable :: power(:, :, :)
    integer :: i, j, k

    allocate (weight(beams, antennas, channels), signal(antennas, samples, channels))
    allocate (power(beams, samples, channels))
    do k = 1, channels
        do j = 1, antennas
            do i = 1, beams
                weight(i, j, k) = cmplx(uniform() - 0.5d0, 0.25d0, 4)
            end do
        end do
    end do
    do k = 1, channels
        do j = 1, samples
            do i = 1, antennas
                signal(i, j, k) = cmplx(0.1d0, uniform() - 0.5d0, 4)
            end do
        end do
    end do
    call form_beams(weight, signal, power)
    call print_checksum(power, size(power))

contains

    subroutine form_beams(weight, signal, power)
        complex(4), intent(in) :: weight(beams, antennas, channels)
        complex(4), intent(in) :: signal(antennas, samples, channels)
        real(4), intent(out) :: power(beams, samples, channels)
        complex(4) :: total
        integer :: a, b, c, t
        do c = 1, channels ! kernel: form_beams
            do t = 1, samples
                do b = 1, beams
                    total = 0
                    do a = 1, antennas
                        total = total + weight(b, a, c)*signal(a, t, c)
                    end do
                    power(b, t, c) = real(total)**2 + aimag(total)**2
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
        real(4), intent(in) :: values(length)
        real(8) :: checksum
        integer :: i
        checksum = 0
        do i = 1, length
            checksum = checksum + (mod(i - 1, 7) + 1)*real(values(i), 8)**2
        end do
        print '(a, es20.12)', 'checksum', checksum
    end subroutine
end program
