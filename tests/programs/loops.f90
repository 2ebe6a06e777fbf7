! Each `expect` comment gives its loop's figures as arithmetic on n and r, the two arguments.
module kernels
  implicit none
  real :: small_x(19) = 1, small_y(19) = 1
contains
  subroutine triad(n, a, b, c)
    integer, intent(in) :: n
    real(8) :: a(n), b(n), c(n)
    integer :: i
    do i = 1, n ! expect calls=r iterations=r*n min=n max=n fp64=2*r*n
      a(i) = b(i) + 3d0 * c(i)
    end do
  end subroutine

  subroutine nineteen(count, y, x)
    integer, intent(in) :: count
    real :: y(count), x(count)
    integer :: i
    do i = 1, count ! expect calls=r iterations=19*r min=19 max=19 fp32=38*r
      y(i) = y(i) * 0.5 + x(i)
    end do
  end subroutine

  subroutine constant_nineteen()
    integer :: i
    do i = 1, 19 ! expect calls=r iterations=19*r min=19 max=19 fp32=38*r
      small_y(i) = small_y(i) * 0.5 + small_x(i)
    end do
  end subroutine

  subroutine triangles(n, a)
    integer, intent(in) :: n
    real(8) :: a(n, n)
    integer :: i, j
    do i = 1, n ! expect calls=r iterations=r*n min=n max=n flop=r*n*(n-1)
      do j = 1, i - 1 ! expect calls=r*n iterations=r*n*(n-1)//2 min=0 max=n-1
        a(j, i) = a(j, i) * 0.5d0 + 1d0
      end do
    end do
    do i = 1, n ! expect calls=r iterations=r*n flop=r*n*(n-1)
      do j = i + 1, n ! expect calls=r*n iterations=r*n*(n-1)//2 min=0 max=n-1
        a(j, i) = a(j, i) * 0.5d0 + 1d0
      end do
    end do
    do i = 1, n ! expect calls=r iterations=r*n flop=r*n*(n+1)
      do j = 1, i ! expect calls=r*n iterations=r*n*(n+1)//2 min=1 max=n
        a(j, i) = a(j, i) * 0.25d0 + 1d0
      end do
    end do
  end subroutine

  subroutine matrix_product(n, c, a, b)
    integer, intent(in) :: n
    real(8) :: c(n, n), a(n, n), b(n, n)
    integer :: i, j, k
    do j = 1, n ! expect calls=r iterations=r*n flop=2*r*n**3
      do k = 1, n ! expect calls=r*n iterations=r*n*n
        do i = 1, n ! expect calls=r*n*n iterations=r*n**3
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine stencil(new, old)
    real(8), intent(inout) :: new(:, :), old(:, :)
    integer :: i, j
    do j = 2, size(old, 2) - 1 ! expect calls=r iterations=r*(n-2) flop=4*r*(n-2)**2
      do i = 2, size(old, 1) - 1 ! expect calls=r*(n-2) iterations=r*(n-2)**2
        new(i, j) = 0.25d0 * (old(i - 1, j) + old(i + 1, j) + &
                              old(i, j - 1) + old(i, j + 1))
      end do
    end do
  end subroutine

  function two_products(n, a, b) result(total)
    integer, intent(in) :: n
    real(8) :: a(n, 2), b(n, 2), total
    integer :: i
    total = a(1, 1)
    rows: do i = 1, n ! expect calls=r iterations=r*n flop=4*r*n
      total = total + a(i, 1) * b(i, 1) + a(i, 2) * b(i, 2)
    end do rows
  end function

  subroutine whole_array(n, a, b)
    integer, intent(in) :: n
    real(8) :: a(n), b(n)
    a = a * 0.5d0 + b ! expect calls=r iterations=r*n flop=2*r*n
  end subroutine

  subroutine halvings(x, steps)
    real(8) :: x
    integer :: steps
    do while (x > 1) ! expect calls=r iterations=10*r flop=10*r
      x = x * 0.5d0
      steps = steps + 1
    end do
  end subroutine

  subroutine waves(n, a)
    integer, intent(in) :: n
    real(8) :: a(n)
    integer :: i
    do 10 i = 1, n ! expect calls=r iterations=r*n exp=r*n
      a(i) = exp(-a(i))
10  continue
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  real :: f(32) = 1, g(32) = 1
  real(8) :: total = 0, x
  character(16) :: text
  integer :: n, r, round, steps = 0
  call get_command_argument(1, text)
  read (text, *) n
  call get_command_argument(2, text)
  read (text, *) r
  allocate (a(n, n), b(n, n), c(n, n), source=1d0)
  do round = 1, r ! expect calls=1 iterations=r
    call triad(n, a, b, c)
    call nineteen(17 + command_argument_count(), f, g)
    call constant_nineteen()
    call triangles(n, a)
    call matrix_product(n, c, a, b)
    call stencil(a, b)
    total = total + two_products(n, a, b)
    call whole_array(n, a, b)
    x = 1023 + b(1, 1)
    call halvings(x, steps)
    call waves(n, a)
  end do
  print *, total, c(1, 1), f(1), small_y(2), steps
end program
