! Every entity here must be laid out, named and described as gfortran has it.
module entities
  use iso_c_binding
  implicit real(8) (d)
  type :: empty
  end type
  type :: padded
    integer(1) :: a
    real(8) :: b
    character(3) :: c(2)
    complex :: d
    real(10) :: e
    logical(2) :: f
  end type
  type, extends(padded) :: child
    integer(1) :: g
    type(empty) :: h
    real :: i(0:2, 2) = 1
  end type
  type :: indirect
    character(:), allocatable :: name
    integer(1) :: a
    real, allocatable :: matrix(:, :)
    integer(1) :: b
    type(holder), pointer :: owner => null()
    integer(1) :: c
    class(padded), allocatable :: one, many(:)
    integer(1) :: d
    class(*), pointer :: anything, things(:, :)
    integer(1) :: e
    procedure(twice), pointer, nopass :: action
    type(c_ptr) :: address = c_null_ptr
    character(:), pointer :: names(:)
    integer(1) :: f
  end type
  type :: holder
    integer(2) :: a
    type(indirect) :: b(2)
    integer(2) :: c
  end type
  type, bind(c) :: interoperable
    character(c_char) :: a
    integer(c_long) :: b
  end type

  real, allocatable, target :: field(:, :)
  class(padded), pointer :: current(:)
  integer, bind(c, name='Counter') :: counter
  integer, bind(c) :: plain
  dimension dlegacy(-1:3)
  character label*7, flag
  integer(2) small, pair(2)
  common /state/ flag, dvalue, small, table(3)
  equivalence (table(2), pair), (left(3), right(2)), (right(1), label(3:))
  integer left(4)
  real right(5)

  interface
    subroutine outside(a, n, f)
      real, intent(inout) :: a(n, 0:*)
      real, external :: f
    end subroutine
    module subroutine separate(x)
      real, value :: x
    end subroutine
  end interface
contains
  elemental real function twice(x)
    real, intent(in) :: x
    twice = 2 * x
  end function
  function shaped(self, all, n, text, any) result(r)
    class(padded), intent(in) :: self, all(:)
    integer, intent(in) :: n
    character(*), optional :: text(2:)
    type(*) :: any(..)
    real(8) :: r(2 * n + size(all), 3)
    r = 0
  end function
  function made(p, q) bind(c, name='Made')
    real, pointer :: p(:)
    real, allocatable, intent(out) :: q(:)
    made = 0
  end function
  function grown()
    real, allocatable :: grown(:)
    grown = [1]
  end function
end module
