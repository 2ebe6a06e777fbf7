! Head loss in pipes: laminar flow has a formula, and turbulent flow needs iteration.
program pipe_friction_program
    implicit none
    integer, parameter :: pipes = 300000, hours = 6
    real(8), allocatable :: flow(:), bore(:), roughness(:), loss(:)
    integer :: i, hour

    allocate (flow(pipes), bore(pipes), roughness(pipes), loss(pipes))
    do i = 1, pipes
        bore(i) = 0.05d0 + 0.4d0*uniform()
        flow(i) = bore(i)*bore(i)*exp(-7*uniform())
        roughness(i) = 1d-3*uniform()
        loss(i) = 0
    end do
    do hour = 1, hours
        call head_loss(1 + 0.5d0*sin(0.26d0*hour), flow, bore, roughness, loss)
    end do
    call print_checksum(loss, size(loss))

contains

    pure real(8) function colebrook(reynolds, relative) result(answer)
        real(8), intent(in) :: reynolds, relative
        real(8) :: x, previous
        integer :: pass
        x = 7
        do pass = 1, 50
            previous = x
            x = -2*log10(relative/3.7d0 + 2.51d0*x/reynolds)
            if (abs(x - previous) < 1d-9) exit
        end do
        answer = 1/x**2
    end function

    subroutine head_loss(demand, flow, bore, roughness, loss)
        real(8), intent(in) :: demand, flow(pipes), bore(pipes), roughness(pipes)
        real(8), intent(inout) :: loss(pipes)
        real(8) :: speed, reynolds, factor, share
        integer :: i
        do i = 1, pipes ! kernel: head_loss
            speed = demand*flow(i)/(0.785398d0*bore(i)**2)
            reynolds = speed*bore(i)/1d-6
            if (reynolds < 2000) then
                factor = 64/reynolds
            else if (reynolds < 4000) then
                share = (reynolds - 2000)/2000
                factor = 0.032d0*(1 - share) + share*colebrook(4000d0, roughness(i)/bore(i))
            else
                factor = colebrook(reynolds, roughness(i)/bore(i))
            end if
            loss(i) = loss(i) + factor*speed**2/(19.62d0*bore(i))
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
