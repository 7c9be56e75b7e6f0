! Every kind of variable reaches the runtime with its own address, size and bounds. Each is
! copied in, spoilt on the host and copied back.
! device-types: emulated nvidia
module variables_types
  use iso_c_binding
  implicit none
  private
  public :: shape_t, solid_t, pair_t, c_pair_t, secret, guarded, wipe
  type :: shape_t
    integer :: sides = 3
    real, allocatable :: edges(:, :)
    character(3) :: names(2) = ['one', 'two']
    character(:), allocatable :: title
    integer, allocatable :: extra
  contains
    procedure :: round_trip
  end type shape_t
  type, extends(shape_t) :: solid_t
    integer :: faces = 4
  end type solid_t
  type :: pair_t
    sequence
    integer :: first, second
  end type pair_t
  type, bind(c) :: c_pair_t
    integer(c_int) :: first, second
  end type c_pair_t
  type :: secret_t
    integer :: value = 5
  end type secret_t
  type(secret_t) :: secret(2)
  integer, protected :: guarded(2) = 6

  interface
    module subroutine wipe(a)
      real(8), intent(inout) :: a(-1:)
    end subroutine wipe
  end interface
contains
  subroutine round_trip(this)
    class(shape_t), intent(inout) :: this
    !$acc data copyin(this) copy(this%edges(:, 0:0), this%title, this%extra)
    this%sides = 0
    this%edges = 0
    this%names = ''
    this%title(:) = ''
    this%extra = 0
    !$acc update self(this%sides, this%names(2))
    select type (this)
    type is (solid_t)
      this%faces = 0
      !$acc update self(this%faces)
    end select
    !$acc end data
  end subroutine round_trip
end module variables_types

submodule (variables_types) variables_bodies
contains
  module procedure wipe
    !$acc data copy(a(0:0))
    a = 0
    !$acc end data
  end procedure wipe
end submodule variables_bodies

program variables
  use iso_c_binding
  use variables_types
  implicit none
  type(solid_t) :: s
  class(shape_t), allocatable :: many(:)
  type(pair_t), target :: pairs(3)
  type(c_pair_t) :: c_pair
  type(c_ptr) :: address
  integer, pointer :: seconds(:), shifted(:)
  integer, target :: store(6)
  real(8) :: a(3)
  complex(8) :: z(0:1)
  logical(1) :: flags(3)
  character(4) :: words(2)

  allocate (s%edges(2, -1:1), source=1.0)
  s%title = 'title'
  s%extra = 4
  call s%round_trip()
  if (s%sides /= 3 .or. any(s%names /= ['   ', 'two']) .or. s%title /= 'title' .or. s%extra /= 4) error stop 'components'
  if (s%faces /= 4) error stop 'dynamic type'
  if (any(s%edges(:, 0) /= 1) .or. sum(s%edges) /= 2) error stop 'bounds of a component'

  allocate (many(0:2))
  pairs = pair_t(1, 2)
  c_pair = c_pair_t(3, 4)
  address = c_loc(store)
  store = [1, 2, 3, 4, 5, 6]
  shifted(10:) => store(3:)
  z = (1, 2)
  flags = .true.
  !$acc data copy(many(1:1), pairs(2:), c_pair, address, secret, shifted(11:12), z(1), flags(:2)) copyin(guarded)
  many%sides = 0
  pairs = pair_t(0, 0)
  c_pair = c_pair_t(0, 0)
  address = c_null_ptr
  secret%value = 0
  store = 0
  z = 0
  flags = .false.
  !$acc end data
  if (any(many%sides /= [0, 3, 0])) error stop 'polymorphic array'
  if (any(pairs%second /= [0, 2, 2]) .or. c_pair%second /= 4) error stop 'sequence and bind(c)'
  if (.not. c_associated(address) .or. any(secret%value /= 5)) error stop 'opaque types'
  if (any(store /= [0, 0, 0, 4, 5, 0])) error stop 'pointer bounds'
  if (z(0) /= 0 .or. z(1) /= (1, 2) .or. any(flags .neqv. [.true., .true., .false.])) error stop 'intrinsic types'

  seconds => pairs%second
  !$acc data copyin(pairs)
  pairs = pair_t(9, 9)
  !$acc update self(seconds(2:3))
  !$acc end data
  if (any(pairs%first /= 9) .or. any(pairs%second /= [9, 2, 2])) error stop 'pointer to components'

  store = 1
  associate (tail => store(4:))
    !$acc data copy(tail(2:))
    store = 0
    !$acc end data
  end associate
  if (any(store /= [0, 0, 0, 0, 1, 1])) error stop 'associate name'

  a = 1
  call wipe(a)
  if (any(a /= [0, 1, 0])) error stop 'assumed shape'
  words = ['abcd', 'efgh']
  call keep_last(words)
  if (any(words /= ['    ', 'efgh'])) error stop 'assumed length'
  print '(a)', 'ok'
contains
  subroutine keep_last(w)
    character(*), intent(inout) :: w(*)
    !$acc data copy(w(2:2))
    w(:2) = ''
    !$acc end data
  end subroutine keep_last
end program variables
