! Mandelbrot pixels are parallel although each runs an escape loop of its own length.
program mandelbrot
  implicit none
  integer, parameter :: n = 500, limit = 200
  integer, save :: image(n, n)
  integer :: px, py, steps
  complex(8) :: c, z
  do py = 1, n ! verdict=parallel
    do px = 1, n ! verdict=parallel
      c = cmplx((px - 380) / 192d0, (py - 250.5d0) / 192d0, 8)
      z = 0
      steps = 0
      do while (steps < limit .and. real(z)**2 + aimag(z)**2 <= 4)
        z = z * z + c
        steps = steps + 1
      end do
      image(px, py) = steps
    end do
  end do
  print '(es14.6)', real(sum(image), 8)
end program mandelbrot
