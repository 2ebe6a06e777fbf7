! Reading a neighbour in an array of derived types is parallel for another field and carried for the same one.
program derived_type_neighbours
  implicit none
  type :: bead
    real(8) :: position, force, stress
  end type bead
  integer, parameter :: n = 30000
  type(bead), allocatable :: chain(:)
  integer :: i, r
  allocate(chain(n))
  do i = 1, n
    chain(i) = bead(i + 0.1d0 * mod(i, 7), 0d0, 0d0)
  end do
  do r = 1, 500
    chain(50 * r)%position = chain(50 * r)%position + 0.2d0
    do i = 2, n - 1 ! verdict=parallel
      chain(i)%force = chain(i - 1)%position - 2 * chain(i)%position + chain(i + 1)%position
    end do
    do i = 9, n ! verdict=carried cause=memory distance=8
      chain(i)%stress = 0.5d0 * chain(i - 8)%stress + abs(chain(i)%force)
    end do
  end do
  print '(es14.6)', sum(chain%stress)
end program derived_type_neighbours
