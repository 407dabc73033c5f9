<?php

return ['cart' => 'Warenkorb', 'search' => 'Suche', 'log_in' => 'Anmelden', 'total' => 'Summe'];
