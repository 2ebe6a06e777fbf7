! Finite-volume updates of module allocatables are parallel over cells and carried over time.
module field
  implicit none
  real(8), allocatable :: density(:), flux(:)
  integer :: cells
contains
  subroutine advance(dt)
    real(8), intent(in) :: dt
    integer :: i
    do i = 1, cells ! verdict=parallel
      flux(i) = 0.5d0 * density(i)**2
    end do
    do i = 2, cells ! verdict=parallel
      density(i) = density(i) - dt * (flux(i) - flux(i - 1))
    end do
  end subroutine advance
end module field

program module_allocatables
  use field
  implicit none
  integer :: i, step
  cells = 40000
  allocate(density(cells), flux(cells))
  do i = 1, cells
    density(i) = 1 + 0.01d0 * mod(i, 90)
  end do
  do step = 1, 800 ! verdict=carried cause=memory distance=1
    call advance(0.1d0)
  end do
  print '(es14.6)', sum(density**2)
end program module_allocatables
