! Column physics as weather models write it. Each region runs on the device and, under
! if(.false.), as gfortran compiles it.
module column_constants
  implicit none
  integer, parameter :: rk = selected_real_kind(12), bands = 3
  real(rk), parameter :: weights(0:bands - 1, 2) = reshape([1, 2, 3, 4, 5, 6]/8.0_rk, [bands, 2])
  character(5), parameter :: species(3) = ['water', 'ice  ', 'snow ']
  type :: tuning
    real(rk) :: rate = 0.5_rk, limits(2) = [-4, 40]
    integer :: passes = 2
  end type
  type(tuning), parameter :: defaults = tuning()
  integer :: levels
  real(rk), allocatable :: heights(:)
  !$acc declare create(levels, heights)
end module

module column_physics
  use column_constants
  implicit none
  interface
    module subroutine diffuse(t, rate, floor)
      !$acc routine seq
      real(rk), intent(inout) :: t(0:)
      real(rk), value :: rate
      real(rk), intent(in), optional :: floor(:)
    end subroutine
    pure module function thickness() result(dz)
      !$acc routine seq
      real(rk) :: dz(levels)
    end function
  end interface
  interface operator(.dot.)
    module procedure weighted
  end interface
contains
  pure real(rk) function weighted(a, b)
    real(rk), intent(in) :: a(:), b(size(a))
    weighted = dot_product(a, b)
  end function

  elemental real(rk) function saturation(t, offset, cap)
    real(rk), intent(in) :: t
    real(rk), intent(in), optional :: offset, cap
    saturation = min(t*t/4, 1000.0_rk, cap)
    if (present(offset)) saturation = saturation + offset
  end function

  subroutine radiate(n, t, flux, name, mask)
    !$acc routine vector
    integer, intent(in) :: n
    real(rk), intent(in) :: t(n)
    real(rk), intent(out) :: flux(bands, *)
    character(*), intent(in) :: name
    logical, intent(in), optional :: mask(:)
    real(rk) :: source(n, bands), total
    integer :: k, b
    !$acc loop vector collapse(2)
    do b = 1, bands
      do k = 1, n
        source(k, b) = t(k)*weights(b - 1, merge(1, 2, name == 'ice'))
      end do
    end do
    total = sum(t, mask=mask)
    !$acc loop vector
    do k = 1, n
      flux(:, k) = source(n + 1 - k, :) + total
    end do
  end subroutine

  recursive subroutine sort(a)
    real(rk), intent(inout) :: a(:)
    integer :: at(1)
    if (size(a) < 2) return
    at = minloc(a)
    if (at(1) > 1) a([1, at(1)]) = a([at(1), 1])
    call sort(a(2:))
  end subroutine

  subroutine fill_and_step(row, i)
    real(rk), intent(out) :: row(2)
    integer, intent(inout) :: i
    row = i
    i = i + 1
  end subroutine

  subroutine smooth(t, passes)
    real(rk), intent(inout) :: t(:)
    integer, intent(in) :: passes
    real(rk), allocatable :: old(:), edges(:, :), copy(:)
    integer :: pass, status
    if (passes == 0) return
    if (.not. allocated(old)) allocate (old(0:size(t) + 1), source=0.0_rk)
    do pass = 1, passes
      allocate (edges(2, pass), stat=status)
      edges = pass + status
      old(1:size(t)) = t
      copy = old(:size(t) - 1) + old(2:)
      t = copy/2 + sum(edges) + lbound(old, 1) + lbound(copy, 1)
      deallocate (edges)
      if (allocated(edges)) t = 0
    end do
    if (allocated(old)) deallocate (old)
  end subroutine
end module

submodule(column_physics) column_solvers
contains
  module procedure diffuse
    real(rk) :: c(0:ubound(t, 1)), d(0:size(t) - 1)
    integer :: k, top
    top = ubound(t, 1)
    c(0) = rate
    d(0) = t(0)
    do k = 1, top
      call eliminate
    end do
    t(top:0:-1) = d + c
    if (present(floor)) where (t < floor) t = floor
  contains
    subroutine eliminate
      c(k) = rate*c(k - 1)
      d(k) = t(k) + rate*d(k - 1)
    end subroutine
  end procedure

  module procedure thickness
    dz = heights(1:) - heights(:levels - 1)
  end procedure
end submodule

program columns
  use column_physics
  implicit none
  integer, parameter :: nx = 70, nz = 6
  real(rk) :: got(nx, nz, 9), want(nx, nz, 9), lowest(nz)
  integer :: step, k
  levels = nz
  allocate (heights(0:nz))
  heights = [(k*k, k=0, nz)]
  lowest = 9
  !$acc update device(levels, heights)
  do step = 1, 2
    if (step == 1) then
      call run(.true., nx, nz, got, lowest, 20.0_rk, lowest > heights(1:))
      call run(.false., nx, nz, want, lowest, 20.0_rk, lowest > heights(1:))
    else
      call run(.true., nx, nz, got)
      call run(.false., nx, nz, want)
    end if
    do k = 1, size(got, 3)
      if (all(abs(got(:, :, k) - want(:, :, k)) <= 1e-13_rk*abs(want(:, :, k)))) cycle
      print *, 'field', k, 'differs in step', step
      error stop
    end do
  end do
  print '(a)', 'ok'
contains
  subroutine run(on, nx, nz, f, floor, cap, mask, extra)
    logical, intent(in) :: on
    integer, intent(in) :: nx, nz
    real(rk), intent(out) :: f(:, :, :)
    real(rk), intent(in), optional :: floor(:), cap
    logical, intent(in), optional :: mask(:)
    real(rk), allocatable, optional :: extra(:)
    real(rk) :: t(nx, nz), column(nz), flux(bands, nz), pairs(3, 2), tetens, x
    real(rk), allocatable :: never(:), scratch(:, :)
    type(tuning) :: tune
    integer :: i, k, d
    tetens(x) = x*tune%rate + defaults%limits(2)
    t = reshape([(mod(37*i, 19), i=1, nx*nz)], shape(t))
    allocate (scratch(-1:nz, 2))
    f = 0
    !$acc data copy(f) copyin(t, floor, mask) if(on)

    !$acc parallel loop gang private(column, flux) if(on)
    do i = 1, nx
      !$acc loop vector
      do k = 1, nz
        column(k) = tetens(t(i, k))
      end do
      call radiate(nz, column, flux, species(mod(i, 3) + 1), mask)
      f(i, :, 1) = sum(flux, dim=1)
    end do

    !$acc parallel loop private(scratch, pairs) if(on)
    do i = 1, nx
      f(i, :, 2) = t(i, :)
      call diffuse(f(i, :, 2), tune%rate, floor)
      scratch = 0
      scratch(1:, 1) = saturation(t(i, :), never, cap) + saturation(t(i, :), floor)
      scratch(1:, 2) = thickness()
      call sort(scratch(nz:1:-1, 1))
      f(i, :, 3) = scratch(1:, 1) + (scratch(1:, 2) .dot. t(i, :))
      pairs = 0
      k = 1
      call fill_and_step(pairs(k, :), k)
      f(i, :, 4) = merge(reshape(pairs, [nz]), [1, 0, 0, 1, 0, 0]*1.0_rk, on) ! gfortran copies back to row 2
      f(i, :, 5) = t(i, :)
      call smooth(f(i, :, 5), mod(i, 3))
      if (present(extra)) f(i, 1, 5) = extra(1)
      d = mod(i, 2) + 1
      block
        real(rk) :: square(2, 2)
        square = t(mod(i, 7) + 1:mod(i, 7) + 2, 1:2)
        f(i, 1:2, 6) = sum(square, d) + maxloc(square, dim=d)
        f(i, 3:6, 6) = reshape(cshift(square, 1, d) + spread(square(:, 1), d, 2), [4])
      end block
    end do

    !$acc kernels if(on)
    f(:, :, 7) = t
    forall (i=2:nx, k=1:nz, t(i, k) > 3) f(i, k, 7) = f(i - 1, k, 7) + k
    forall (i=2:nx, f(i - 1, 1, 7) > 9) f(i, 1, 7) = 0
    f(:, :, 8) = t
    forall (k=1:nz)
      forall (i=1:k) f(i, k, 8) = f(k + 1 - i, k, 8)
    end forall
    do i = 1, nx
      f(i, :, 9) = matmul(t(i, :), t(:nz, :)) + maxval(t(i, :), t(i, :) < 10)
    end do
    !$acc end kernels
    !$acc end data
  end subroutine
end program
