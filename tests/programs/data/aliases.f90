! Data is the same under every name that Fortran can give it.
module aliases_types
  implicit none
  type :: point
    real :: x, y
  end type point
  type :: segment
    type(point) :: from, to
  end type segment
  type :: field
    real, pointer :: values(:) => null()
    character(:), allocatable :: tags(:)
  end type field
  interface storage
    module procedure of_pointer, of_allocatable
  end interface storage
contains
  integer function of_pointer(x)
    real, pointer :: x(:)
    of_pointer = size(x)
  end function of_pointer

  integer function of_allocatable(x)
    real, allocatable :: x(:)
    of_allocatable = -size(x)
  end function of_allocatable
end module aliases_types

program aliases
  use aliases_types
  implicit none

  call spaced_elements()
  call unused_element(.false., -100000000)
  call descriptor_at_end_of_memory()
  call specifics()
  print '(a)', 'ok'
contains
  subroutine spaced_elements()
    type(point), target :: points(4)
    type(segment), target :: segments(2, 3)
    type(point), pointer :: ends(:, :)
    real, pointer :: ys(:)
    integer :: i

    points = point(1, 2)
    associate (y => points%y)
      !$acc parallel loop copy(y)
      do i = 1, 4
        y(i) = y(i) + i
      end do
    end associate
    ys => points%y
    associate (y => ys)
      !$acc kernels
      y(2:) = 2*y(2:)
      !$acc end kernels
    end associate
    if (any(points%x /= 1) .or. any(points%y /= [3, 8, 10, 12])) error stop 'associate name of components'

    segments = segment(point(1, 2), point(3, 4))
    ends => segments%to
    !$acc parallel loop copy(ends(:, 2:))
    do i = 2, 3
      ends(2, i)%y = i
    end do
    associate (x => ends%x)
      !$acc kernels
      x(1, :) = 7
      !$acc end kernels
    end associate
    if (any(segments(1, :)%to%x /= 7) .or. any(segments%from%x /= 1)) error stop 'components of a pointer'
    if (any(segments%from%y /= 2) .or. any(segments(2, :)%to%y /= [4, 2, 3])) error stop 'pointer to derived components'
  end subroutine spaced_elements

  subroutine unused_element(wanted, which)
    logical, intent(in) :: wanted
    integer, intent(in) :: which
    type(field) :: fields(2)
    real :: a(5)
    integer :: i

    a = 1
    !$acc parallel loop
    do i = 1, 5
      if (wanted) a(i) = fields(which)%values(i)
    end do
    if (any(a /= 1)) error stop 'unused element'
  end subroutine unused_element

  subroutine descriptor_at_end_of_memory()
    use iso_c_binding
    interface
      integer(c_int) function posix_memalign(address, alignment, size) bind(c)
        import
        integer(c_intptr_t) :: address
        integer(c_size_t), value :: alignment, size
      end function posix_memalign
      integer(c_int) function mprotect(address, size, access) bind(c)
        import
        integer(c_intptr_t), value :: address
        integer(c_size_t), value :: size
        integer(c_int), value :: access
      end function mprotect
    end interface
    integer(c_size_t), parameter :: page = 65536
    integer(c_intptr_t) :: start
    type(field), pointer :: f
    type(field) :: blank

    if (posix_memalign(start, page, 2*page) /= 0) error stop 'no memory'
    if (mprotect(start + page, page, 0) /= 0) error stop 'no guard page'
    call c_f_pointer(transfer(start + page - storage_size(blank)/8, c_null_ptr), f)
    call clear(start + page - storage_size(blank)/8, storage_size(blank)/8)
    allocate (f%values(-1:2), source=0.0)
    allocate (f%tags(0:1), source=['abc', 'def'])
    !$acc serial copy(f%values(0:), f%tags(1:))
    f%values(0:) = 1
    f%tags(1) = 'x'
    !$acc end serial
    if (any(f%values /= [0, 1, 1, 1]) .or. f%tags(0) /= 'abc' .or. f%tags(1) /= 'x') error stop 'last descriptor'
  end subroutine descriptor_at_end_of_memory

  subroutine clear(address, count)
    use iso_c_binding
    integer(c_intptr_t), intent(in) :: address
    integer, intent(in) :: count
    integer(1), pointer :: bytes(:)

    call c_f_pointer(transfer(address, c_null_ptr), bytes, [count])
    bytes = 0
  end subroutine clear

  subroutine specifics()
    use ieee_arithmetic
    real, allocatable :: a(:)
    real, pointer :: p(:)
    integer :: answers(2)

    allocate (a(2), p(3), source=0.0)
    !$acc serial
    answers = [storage(a), storage(p)]
    !$acc end serial
    if (any(answers /= [-2, 3]) .or. ieee_is_nan(a(1))) error stop 'specifics'
  end subroutine specifics
end program aliases
