! Calibrates a catchment model: each set of parameters is run through years of weather.
program runoff_program
    implicit none
    integer, parameter :: sets = 1400, days = 7300
    real(8), allocatable :: rain(:), warmth(:), observed(:), trial(:, :), misfit(:)
    integer :: d, s

    allocate (rain(days), warmth(days), observed(days), trial(5, sets), misfit(sets))
    do d = 1, days
        rain(d) = max(0d0, 30*uniform() - 18)
        warmth(d) = 3 + 12*sin(0.0172d0*d) + 6*uniform()
        observed(d) = 3*uniform()
    end do
    do s = 1, sets
        trial(1, s) = 1 + 4*uniform()
        trial(2, s) = 100 + 300*uniform()
        trial(3, s) = 1 + 3*uniform()
        trial(4, s) = 1d-3 + 1d-3*uniform()
        trial(5, s) = 0.1d0 + 0.5d0*uniform()
    end do
    call simulate(rain, warmth, observed, trial, misfit)
    call print_checksum(misfit, size(misfit))

contains

    subroutine simulate(rain, warmth, observed, trial, misfit)
        real(8), intent(in) :: rain(days), warmth(days), observed(days), trial(5, sets)
        real(8), intent(out) :: misfit(sets)
        real(8) :: snow, soil, store(3), water, melt, recharge, outflow, total
        integer :: s, k, d
        do s = 1, sets ! kernel: simulate
            snow = 0
            soil = 50
            total = 0
            do k = 1, 3
                store(k) = 0
            end do
            do d = 1, days
                if (warmth(d) < 0) then
                    snow = snow + rain(d)
                    water = 0
                else
                    melt = min(snow, trial(1, s)*warmth(d))
                    snow = snow - melt
                    water = rain(d) + melt
                end if
                recharge = water*min(soil/trial(2, s), 1d0)**trial(3, s)
                soil = (soil + water - recharge)*(1 - trial(4, s)*max(warmth(d), 0d0))
                outflow = recharge
                do k = 1, 3
                    store(k) = store(k) + outflow
                    outflow = trial(5, s)*store(k)
                    store(k) = store(k) - outflow
                end do
                total = total + (outflow - observed(d))**2
            end do
            misfit(s) = total/days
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
