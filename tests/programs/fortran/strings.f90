! Characters as data in device code. The host's call gives the expected values.
module words
  implicit none
  type :: person
    integer :: age
    character(6) :: name
  end type
contains
  pure function shouted(s)
    character(*), intent(in) :: s
    character(len(s) + 1) :: shouted
    integer :: i
    shouted = s
    do i = 1, len(s)
      if (s(i:i) >= 'a' .and. s(i:i) <= 'z') shouted(i:i) = achar(iachar(s(i:i)) - 32)
    end do
    shouted(len_trim(s) + 1:) = '!'
  end function

  subroutine rework(s, others, texts, numbers)
    character(*), intent(in) :: s, others(:)
    character(12), intent(out) :: texts(12)
    integer, intent(out) :: numbers(12)
    character(len(s)) :: copies(2)
    character(3), parameter :: months(2) = ['jan', 'feb']
    type(person) :: p
    p = person(3, s)
    copies = [s, others(2)]
    copies = copies(2:1:-1)
    texts(1:8) = [character(12) :: trim(s)//'-'//others(1), adjustl(s), adjustr(s), repeat(s(2:3), 3), shouted(s), &
      max(s, others(3)), p%name, months(1 + mod(len_trim(s), 2))]
    texts(9) = s
    texts(9)(3:) = texts(9)
    texts(10:11) = copies(:)(2:4)
    texts(12) = merge(s, others(1), s < 'b')
    numbers(1:10) = [len(s), len_trim(s), index(s, 'an'), index(s, 'an', back=.true.), scan(s, 'nz'), verify(s, ' ab'), &
      ichar(s(1:1)), count(others == s), merge(1, 0, s == 'banana'), merge(1, 0, lgt(s, char(200)))]
    select case (s)
    case ('banana', 'x')
      numbers(11) = 1
    case (:'a')
      numbers(11) = 2
    case default
      numbers(11) = 3
    end select
    numbers(12) = findloc(others, s, 1)
  end subroutine
end module

program strings
  use words
  implicit none
  character(8) :: list(4) = [character(8) :: 'banana', '  an ox', '', 'zanzibar']
  character(12) :: texts(12, 4), texts_want(12)
  integer :: numbers(12, 4), numbers_want(12), i

  !$acc parallel loop
  do i = 1, 4
    call rework(list(i), list(4:1:-1), texts(:, i), numbers(:, i))
  end do
  do i = 1, 4
    call rework(list(i), list(4:1:-1), texts_want, numbers_want)
    if (any(texts(:, i) /= texts_want) .or. any(numbers(:, i) /= numbers_want)) then
      print *, texts(:, i), numbers(:, i)
      print *, texts_want, numbers_want
      error stop
    end if
  end do
  call mark(list, '*')
  if (any(list /= [character(8) :: '*banana', '*  an ox', '*', '*zanziba'])) error stop 'assumed length'
  print '(a)', 'ok'
contains
  subroutine mark(items, prefix)
    character(*) :: items(:), prefix
    character(len(items)) :: old
    integer :: k
    !$acc parallel loop private(old)
    do k = 1, size(items)
      old = items(k)
      items(k) = prefix//old
    end do
  end subroutine
end program
