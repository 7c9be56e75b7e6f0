! Derived types as applications use them. The expected values come from the host or by hand.
module fields
  implicit none
  integer, parameter :: wp = kind(1d0)
  type :: scalar_field
    real(wp), pointer :: sf(:, :, :) => null()
  end type
  type :: vector_field
    type(scalar_field), allocatable :: vf(:)
  end type
  type :: bounds
    integer :: beg, end
  end type
  type :: patch
    real(wp), allocatable :: density(:, :), energy(:, :)
    real(wp) :: centre(3) = 0
    character(6) :: name = 'none'
    logical(1) :: active = .true.
  end type
  type :: tile
    type(patch) :: field
    integer :: lo, hi
  end type
  type :: chunk
    type(tile), allocatable :: tiles(:)
  end type
  type :: particle
    real :: x(3)
    complex :: phase
    integer(2) :: kind
  end type
  type :: node
    integer :: value
    type(node), pointer :: next => null()
  end type
  type, abstract :: gas
    real(wp) :: gamma = 1.5_wp
  contains
    procedure, non_overridable :: sound
    procedure, nopass :: twice
  end type
  type, extends(gas) :: stiff
    real(wp) :: floor = 2
    real(wp), allocatable :: table(:)
  contains
    procedure :: pressure_1, pressure_n
    procedure, pass(eos) :: scaled
    generic :: pressure => pressure_1, pressure_n
    generic :: operator(*) => scaled
  end type
  type :: box
    class(stiff), allocatable :: eos, many(:)
    real(wp), allocatable :: scalar
    character(:), allocatable :: label
  end type
  type(bounds) :: momentum
  !$acc declare create(momentum)
  type(scalar_field), allocatable :: work(:)
  !$acc declare create(work)
contains
  pure real(wp) function sound(eos, p)
    !$acc routine seq
    class(gas), intent(in) :: eos
    real(wp), intent(in) :: p
    sound = eos%gamma*p
  end function

  pure integer function twice(n)
    integer, intent(in) :: n
    twice = 2*n
  end function

  pure real(wp) function pressure_1(eos, e)
    class(stiff), intent(in) :: eos
    real(wp), intent(in) :: e
    pressure_1 = eos%sound(e) - eos%floor + eos%table(0)
  end function

  pure function pressure_n(eos, e) result(p)
    class(stiff), intent(in) :: eos
    real(wp), intent(in) :: e(:)
    real(wp) :: p(size(e))
    p = eos%gamma*e + eos%table(lbound(eos%table, 1) + 1:size(e))
  end function

  elemental real(wp) function scaled(x, eos)
    real(wp), intent(in) :: x
    class(stiff), intent(in) :: eos
    scaled = x*eos%floor
  end function

  subroutine mixture(q, j, k, l, rho, partial)
    !$acc routine seq
    type(scalar_field), intent(in) :: q(:)
    integer, intent(in) :: j, k, l
    real(wp), intent(out) :: rho
    real(wp), intent(out), optional :: partial(momentum%beg:momentum%end)
    integer :: i
    rho = 0
    do i = momentum%beg, momentum%end
      rho = rho + q(i)%sf(j, k, l)
      if (present(partial)) partial(i) = rho
      work(i)%sf(j, k, l) = rho
    end do
  end subroutine

  subroutine advance(lo, hi, density, energy)
    integer :: lo, hi, j, k
    real(wp) :: density(lo - 2:hi + 2, 3), energy(lo - 2:hi + 2, *)
    !$acc kernels present(density, energy)
    !$acc loop independent
    do k = 1, 3
      !$acc loop independent
      do j = lo, hi
        energy(j, k) = density(j - 2, k) + density(j + 2, k)
      end do
    end do
    !$acc end kernels
  end subroutine

  pure real function total(x)
    real, intent(in) :: x(:)
    total = sum(x) + size(x)
  end function

  pure real(wp) function gammas(all)
    class(gas), intent(in) :: all(:)
    gammas = sum(all%gamma) + all(2)%sound(2.0_wp)
  end function

  elemental subroutine drift(p, by)
    type(particle), intent(inout) :: p
    real, intent(in) :: by
    p%x = p%x(3:1:-1) + by
    p%phase%im = by
  end subroutine
end module

program derived_types
  use fields
  implicit none
  call pointer_fields(4, 3)
  call deep_components()
  call objects()
  call particles()
  print *, 'ok'
contains
  subroutine check(name, holds)
    character(*) :: name
    logical :: holds
    if (holds) return
    print *, 'wrong: ', name
    error stop
  end subroutine

  subroutine pointer_fields(m, n)
    integer, intent(in) :: m, n
    type(vector_field) :: q(2)
    type(scalar_field) :: view(2)
    real(wp) :: rho, partial(2:3), out(-1:m, 0:n), largest
    real(wp), pointer :: line(:)
    integer :: s, i, j, k, unused
    logical :: bubbles
    momentum = bounds(2, 3)
    !$acc update device(momentum)
    allocate (work(3))
    !$acc enter data copyin(q)
    do s = 1, 2
      allocate (q(s)%vf(3))
      !$acc enter data copyin(q(s)%vf)
      do i = 1, 3
        allocate (q(s)%vf(i)%sf(-1:m, 0:n, 0:0))
        q(s)%vf(i)%sf = reshape([(100*s + 10*i + j, j=1, (m + 2)*(n + 1))], [m + 2, n + 1, 1])
        !$acc enter data copyin(q(s)%vf(i)%sf)
      end do
    end do
    do i = 1, 3
      allocate (work(i)%sf(-1:m, 0:n, 0:0))
      !$acc enter data create(work(i)%sf)
    end do

    !$acc parallel loop collapse(2) gang vector default(present) private(partial) copyout(out)
    do k = 0, n
      do j = -1, m
        call mixture(q(1)%vf, j, k, 0, rho, partial)
        out(j, k) = rho + partial(2)
        !$acc loop seq
        do i = 1, 3
          q(2)%vf(i)%sf(j, k, 0) = q(2)%vf(i)%sf(j, k, 0) - q(1)%vf(i)%sf(j, k, 0)
        end do
      end do
    end do
    call check('mixture', all(out == 2*q(1)%vf(2)%sf(:, :, 0) + q(1)%vf(3)%sf(:, :, 0)))
    !$acc update self(q(2)%vf(3)%sf, work(2)%sf)
    call check('difference', all(q(2)%vf(3)%sf == 100))
    call check('module fields', all(work(2)%sf == q(1)%vf(2)%sf))

    ! A subscript may be out of bounds where it is not used.
    bubbles = m < 0
    unused = -100000000
    largest = 0
    !$acc parallel loop reduction(max:largest) default(present)
    do j = -1, m
      if (bubbles) largest = max(largest, q(1)%vf(unused)%sf(j, 0, 0))
      largest = max(largest, sum(q(1)%vf(momentum%end)%sf(j, :, :)))
    end do
    call check('subscript in a component', largest == sum(q(1)%vf(3)%sf(m, :, :)))

    ! Two pointers to one array, one of them shifted.
    view(1)%sf => q(1)%vf(1)%sf
    view(2)%sf(0:, 0:, 0:) => q(1)%vf(1)%sf
    out = q(1)%vf(1)%sf(:, :, 0)
    !$acc kernels
    view(1)%sf(0:m, :, :) = view(2)%sf(0:m, :, :)
    !$acc end kernels
    !$acc update self(q(1)%vf(1)%sf)
    call check('aliases', all(q(1)%vf(1)%sf(0:m, :, 0) == out(-1:m - 1, :)))

    !$acc parallel loop private(line) default(present)
    do i = 1, 3
      line => q(2)%vf(i)%sf(1, :, 0)
      line = i
      associate (f => q(2)%vf(i)%sf)
        f(ubound(f, 1), 0, 0) = lbound(f, 1) + line(2)
      end associate
    end do
    !$acc update self(q(2)%vf(3)%sf)
    call check('private pointer', all(q(2)%vf(3)%sf(1, :, 0) == 3) .and. q(2)%vf(3)%sf(m, 0, 0) == 2)
    do s = 1, 2
      do i = 1, 3
        !$acc exit data delete(q(s)%vf(i)%sf)
      end do
      !$acc exit data delete(q(s)%vf)
    end do
    !$acc exit data delete(q)
  end subroutine

  subroutine deep_components()
    type(chunk) :: c
    type(patch) :: a, b(2)
    real(wp) :: pool(60)
    integer :: t, j
    allocate (c%tiles(2))
    do t = 1, 2
      associate (it => c%tiles(t))
        it%lo = t
        it%hi = t + 4
        allocate (it%field%density(t - 2:t + 6, 3), it%field%energy(t - 2:t + 6, 3))
        it%field%density = t
        it%field%energy = 0
      end associate
      !$acc data copy(c%tiles(t)%field%density, c%tiles(t)%field%energy)
      call advance(c%tiles(t)%lo, c%tiles(t)%hi, c%tiles(t)%field%density, c%tiles(t)%field%energy)
      !$acc parallel loop
      do j = c%tiles(t)%lo, c%tiles(t)%hi
        c%tiles(t)%field%energy(j, :) = c%tiles(t)%field%energy(j, 3:1:-1) + [1, 2, 3]
      end do
      !$acc end data
      call check('tile', sum(c%tiles(t)%field%energy) == 30*t + 30)
    end do

    pool = 1
    !$acc data copy(pool)
    call advance(1, 5, pool(1), pool(31))
    call advance(1, 5, pool(31:57), pool(2:28))
    !$acc end data
    call check('pieces', sum(pool) == 60 + 15 + 33)

    allocate (a%density(2, 2), b(1)%density(2, 2), b(2)%density(2, 2))
    a%density = 7
    a%name = 'copied'
    a%centre = [1, 2, 3]
    !$acc data copyin(a, a%density) copy(b, b(1)%density, b(2)%density)
    !$acc parallel loop
    do t = 1, 2
      b(t) = a
      b(t)%density(t, t) = t
    end do
    !$acc end data
    call check('assignment', sum(b(2)%density) == 23 .and. b(1)%name == 'copied' .and. b(2)%centre(3) == 3 .and. all(a%density == 7))
  end subroutine

  subroutine objects()
    type(stiff) :: eos, several(3)
    type(box) :: held
    class(gas), allocatable :: any_gas
    real(wp) :: e(3, 4), got(3, 4), want(3, 4), x(6)
    integer :: i
    allocate (eos%table(0:3))
    eos%table = [1, 2, 3, 4]
    e = reshape([(i, i=1, 12)], shape(e))
    do i = 1, 4
      want(:, i) = eos%pressure(e(:, i)) + eos%pressure(e(1, i)) + e(:, i)*eos + eos%twice(i)
    end do
    !$acc parallel loop copyin(eos, eos%table)
    do i = 1, 4
      got(:, i) = eos%pressure(e(:, i)) + eos%pressure(e(1, i)) + e(:, i)*eos + eos%twice(i)
    end do
    call check('bindings', all(got == want))

    allocate (any_gas, source=eos)
    allocate (held%eos, held%many(3))
    held%scalar = 5
    held%label = 'label'
    held%many%gamma = [1, 2, 3]
    several%gamma = [4, 5, 6]
    !$acc serial
    x(1) = any_gas%sound(2.0_wp)
    x(2) = held%eos%sound(held%scalar)
    x(3) = gammas(held%many)
    x(4) = gammas(several(3:1:-1))
    x(5) = len(held%label) + index(held%label, 'b')
    !$acc end serial
    call check('class', all(x(:5) == [3.0, 7.5, 10.0, 25.0, 8.0]))
    select type (any_gas)
    type is (stiff)
      !$acc serial
      x(1) = any_gas%floor
      !$acc end serial
    end select
    call check('select type', x(1) == 2)
  end subroutine

  subroutine particles()
    type(particle) :: p(5), want(5), one
    type(node), target :: nodes(3)
    type(node), pointer :: at
    real :: sums(3)
    integer :: i, length
    p = [(particle([i, 2*i, 3*i], (1, 1), i), i=1, 5)]
    want = p
    call drift(want, want%x(1) + 0)
    want(2:) = want(:4)
    want = merge(want, want(5:1:-1), want%kind > 2)
    !$acc kernels
    call drift(p, p%x(1) + 0)
    p(2:) = p(:4)
    p = merge(p, p(5:1:-1), p%kind > 2)
    !$acc end kernels
    !$acc parallel loop private(one)
    do i = 1, 3
      one = p(i)
      sums(i) = total(p%x(i)) + total(p(2:4)%phase%im) + one%kind
    end do
    call check('particles', all(sums == [(total(want%x(i)) + sum(aimag(want(2:4)%phase)) + 3 + want(i)%kind, i=1, 3)]))

    nodes%value = [1, 10, 100]
    nodes(1)%next => nodes(3)
    nodes(3)%next => nodes(2)
    !$acc data copyin(nodes) attach(nodes(1)%next, nodes(3)%next)
    !$acc parallel loop private(at)
    do i = 1, 3
      at => nodes(i)
      length = 0
      do while (associated(at))
        length = length + at%value
        at => at%next
      end do
      sums(i) = length
    end do
    !$acc end data
    call check('list', all(sums == [111, 10, 110]))
  end subroutine
end program
