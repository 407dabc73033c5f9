<?php

final class Price
{
    public function __construct(private int $cents)
    {
    }

    public function plus(Price $other): Price
    {
        return new Price($this->cents + $other->cents);
    }

    public function format(): string
    {
        return number_format($this->cents / 100, 2);
    }
}
